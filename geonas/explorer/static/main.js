// Starts the page. Views run in this order after every change to the store.

import { addressOf, keepInAddress } from "./address.js";
import { bindArchitecture } from "./architecture.js";
import { drawDiagram } from "./diagram.js";
import { drawDisk } from "./disk.js";
import { bindFiles } from "./files.js";
import { bindHandles } from "./handles.js";
import { bindPlayer, followFrames } from "./player.js";
import { bindPoint } from "./point.js";
import { bindPointer } from "./pointer.js";
import { askForIntent, showMessages } from "./replies.js";
import { drawResults } from "./scores.js";
import { bindSettings } from "./settings.js";

keepInAddress();
followFrames();
askForIntent();

showMessages();
bindArchitecture();
bindSettings();
bindPlayer();
bindFiles(addressOf);
drawDisk();
bindHandles();
bindPointer();
bindPoint();
drawDiagram();
drawResults();
