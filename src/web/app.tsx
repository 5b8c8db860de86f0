import { useEffect } from "preact/hooks";
import type { SessionView } from "../core/review/views.ts";
import { signedOutEvent, useApi } from "./api.ts";
import { Notices } from "./parts/notices.tsx";
import { Empty, Loaded } from "./parts/states.tsx";
import { setTimeZone } from "./parts/text.tsx";
import { WriteButton } from "./parts/write-button.tsx";
import { useAddress } from "./router.ts";
import { Session } from "./session.ts";
import { AuditPage, AuditsPage } from "./views/audits.tsx";
import { DecisionsPage } from "./views/decisions.tsx";
import { EvidencePage } from "./views/evidence.tsx";
import { GoldenPage } from "./views/golden.tsx";
import { ItemsPage } from "./views/items.tsx";
import { LabelPage } from "./views/label.tsx";
import { OverviewPage } from "./views/overview.tsx";
import { ReleasesPage } from "./views/releases.tsx";
import { SignIn } from "./views/sign-in.tsx";
import { SnapshotPage } from "./views/snapshot.tsx";
import { SourcePage } from "./views/source.tsx";
import { SourcesPage } from "./views/sources.tsx";
import { SweepPage } from "./views/sweep/sweep.tsx";
import { SweepsPage } from "./views/sweeps.tsx";

const sections = {
  "": "Overview",
  sweeps: "Sweeps",
  releases: "Releases",
  sources: "Sources",
  items: "Items",
  golden: "Golden",
  audits: "Audits",
  decisions: "Decisions",
};

export function App() {
  const address = useAddress();
  const session = useApi<SessionView>("/session");
  useEffect(() => {
    addEventListener(signedOutEvent, session.reload);
    return () => removeEventListener(signedOutEvent, session.reload);
  }, [session.reload]);

  const { data } = session;
  if (!data) {
    return (
      <main>
        <Loaded from={session}>{() => null}</Loaded>
      </main>
    );
  }
  setTimeZone(data.timezone);
  return (
    <Session.Provider value={data}>
      {data.signedIn ? (
        <>
          <TopBar address={address} session={data} />
          <main id="main" tabIndex={-1}>
            <View key={address.pathname} address={address} />
          </main>
          <footer class="soft">Times are in {data.timezone}.</footer>
        </>
      ) : (
        <SignIn address={address} onSignedIn={session.reload} />
      )}
      <Notices view={address.pathname} />
    </Session.Provider>
  );
}

function TopBar({ address, session: { isDaemon, caller } }: { address: URL; session: SessionView }) {
  const current = address.pathname.split("/")[1];
  return (
    <header class="top">
      <a class="skip button" href="#main">
        Skip to the content
      </a>
      <a class="brand" href="/">
        Sweepgate
      </a>
      <nav aria-label="Sections">
        {Object.entries(sections).map(([path, name]) => (
          <a key={path} href={`/${path}`} aria-current={path === current ? "page" : undefined}>
            {name}
          </a>
        ))}
      </nav>
      {isDaemon && caller && (
        <div class="caller">
          <span class="soft">
            {caller.name}
            {caller.scope !== "owner" && `, may ${caller.scope}`}
          </span>
          <WriteButton path="/session/end" scope="read" class="quiet" said={() => "You are signed out."}>
            Sign out
          </WriteButton>
        </div>
      )}
    </header>
  );
}

/** Ids stay as the address spells them, since they go straight into the API's paths. */
function View({ address: { pathname, searchParams: query } }: { address: URL }) {
  const [section = "", id, part, partId] = pathname.split("/").filter(Boolean);
  const snapshot = part === "snapshots" ? partId : undefined;
  if (section === "") return <OverviewPage />;
  if (section === "sweeps" && !id) return <SweepsPage />;
  if (section === "sweeps" && id && !part) return <SweepPage id={id} query={query} />;
  if (section === "sweeps" && id && snapshot) return <EvidencePage sweep={id} snapshot={snapshot} query={query} />;
  if (section === "sources" && !id) return <SourcesPage query={query} />;
  if (section === "sources" && id && !part) return <SourcePage id={id} />;
  if (section === "sources" && id && snapshot) return <SnapshotPage source={id} snapshot={snapshot} query={query} />;
  if (section === "items") return <ItemsPage query={query} />;
  if (section === "golden" && !id) return <GoldenPage query={query} />;
  if (section === "golden" && id === "label") return <LabelPage query={query} />;
  if (section === "audits") return id ? <AuditPage id={id} /> : <AuditsPage />;
  if (section === "releases") return <ReleasesPage />;
  if (section === "decisions") return <DecisionsPage />;
  return (
    <Empty title="There is no such page">
      Check the link, or start from <a href="/">the overview</a>.
    </Empty>
  );
}
