// One file, so that the tests share one browser and load the product's modules once.
import "./on-ui.ts";
import "./on-deciding.ts";
import "./on-daemon.ts";
