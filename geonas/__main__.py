"""`python -m geonas`."""

from geonas.cli import main

if __name__ == "__main__":
    main()
