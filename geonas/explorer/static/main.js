// Starts the page. Views run in this order after every change to the store.

import { addressOf } from "./address.js";
import { bindArchitecture } from "./architecture.js";
import { drawSearch } from "./charts.js";
import { bindCost } from "./cost.js";
import { drawDiagram } from "./diagram.js";
import { drawDisk } from "./disk.js";
import { drawDots } from "./dots.js";
import { bindDrawing } from "./drawing.js";
import { bindExamples } from "./examples.js";
import { bindFiles } from "./files.js";
import { bindHandles } from "./handles.js";
import { markSettled, showMessages } from "./messages.js";
import { keepInAddress } from "./navigation.js";
import { drawOutlines } from "./outlines.js";
import { bindPainting } from "./painting.js";
import { bindPlayer, followFrames } from "./player.js";
import { bindPoint } from "./point.js";
import { bindPointer } from "./pointer.js";
import { bindProblem } from "./problem.js";
import { askForIntent } from "./replies.js";
import { drawResults } from "./scores.js";
import { bindSettings } from "./settings.js";
import { takeSnapshots } from "./snapshot.js";
import { bindTools } from "./tools.js";
import { bindUndo } from "./undo.js";
import { bindZoom } from "./zoom.js";

followFrames();
askForIntent();
keepInAddress();

showMessages();
bindExamples();
bindUndo();
bindFiles(addressOf);
bindProblem();
bindArchitecture();
bindSettings();
bindPlayer();
bindCost();
drawSearch();

drawDisk();
drawDots();
drawOutlines();
bindHandles();
bindPointer();
bindZoom();
bindTools();
bindPainting();
bindDrawing();
bindPoint();
drawDiagram();
drawResults();

takeSnapshots();
markSettled();
