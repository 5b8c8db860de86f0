import { render } from "preact";
import { App } from "./app.tsx";
import { keepFocus } from "./focus.ts";
import { keepPlaceOverReload } from "./router.ts";
import { ignoreSecondClicks } from "./writes.ts";

ignoreSecondClicks();
keepFocus();
keepPlaceOverReload();
render(<App />, document.getElementById("app") as HTMLElement);
