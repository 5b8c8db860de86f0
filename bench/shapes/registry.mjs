// The 120 simulated sites, behind one registry that imports them all. An edit to any is then an edit to what each loads.
import openSites from "./sites.mjs";

export default (flags, isChosen) => openSites(flags, isChosen, { hasRegistry: true });
