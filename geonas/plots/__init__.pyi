# The public names. lazy_loader reads this file, and so do type checkers.
from .blocks import plot_blocks as plot_blocks
from .charts import plot_ecdf as plot_ecdf
from .charts import plot_hitting_times as plot_hitting_times
from .charts import plot_parity as plot_parity
from .charts import plot_scaling as plot_scaling
from .diagram import plot_network as plot_network
from .faces import plot_faces as plot_faces
from .faces import plot_wedge as plot_wedge
from .matrices import plot_confusion as plot_confusion
from .matrices import plot_landscape as plot_landscape
from .regions import plot_comparison as plot_comparison
from .regions import plot_regions as plot_regions
from .runs import animate_search as animate_search
from .runs import plot_history as plot_history
from .style import save_figure as save_figure
from .views import view_figure as view_figure
