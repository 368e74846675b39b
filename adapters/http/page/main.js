// Each part of the page sets itself up, and they meet in state.js.

import { setUpConnection } from "./connection.js";
import { setUpDrawer } from "./drawer.js";
import { setUpFeed } from "./feed.js";
import { setUpInspector } from "./inspector.js";
import { setUpKeyboard } from "./keyboard.js";
import { setUpLauncher } from "./launcher.js";
import { setUpLogs } from "./logs.js";
import { setUpPause } from "./pause.js";
import { setUpPicker } from "./picker.js";
import { setUpPicture } from "./picture.js";
import { setUpPointer } from "./pointer.js";
import { setUpRecorder } from "./recorder.js";
import { setUpSessions } from "./sessions.js";
import { setUpShortcuts } from "./shortcuts.js";
import { setUpSplitters } from "./splitters.js";
import { setUpStage } from "./stage.js";
import { setUpTheme } from "./theme.js";
import { setUpTree } from "./tree.js";

setUpTheme();
setUpSessions();
setUpPicture();
setUpStage();
setUpPause();
setUpPointer();
setUpKeyboard();
setUpPicker();
setUpTree();
setUpInspector();
setUpDrawer();
setUpFeed();
setUpLogs();
setUpRecorder();
setUpLauncher();
setUpSplitters();
setUpShortcuts();
setUpConnection();
