import { render } from "preact";
import { App } from "./app.tsx";
import { ignoreSecondClicks } from "./writes.ts";

ignoreSecondClicks();
render(<App />, document.getElementById("app") as HTMLElement);
