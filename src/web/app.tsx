import { useEffect } from "preact/hooks";
import { ask, IsDaemon, signedOutEvent, useApi } from "./api.ts";
import { Empty, Loaded } from "./parts/states.tsx";
import { useAddress } from "./router.ts";
import { AuditPage, AuditsPage } from "./views/audits.tsx";
import { DecisionsPage } from "./views/decisions.tsx";
import { EvidencePage } from "./views/evidence.tsx";
import { GoldenPage } from "./views/golden.tsx";
import { LabelPage } from "./views/label.tsx";
import { OverviewPage } from "./views/overview.tsx";
import { SignIn } from "./views/sign-in.tsx";
import { SnapshotPage, SourcePage } from "./views/source.tsx";
import { SourcesPage } from "./views/sources.tsx";
import { SweepPage } from "./views/sweep/sweep.tsx";
import { SweepsPage } from "./views/sweeps.tsx";

const sections = {
  "": "Overview",
  sweeps: "Sweeps",
  sources: "Sources",
  golden: "Golden",
  audits: "Audits",
  decisions: "Decisions",
};

export function App() {
  const address = useAddress();
  const session = useApi<{ signedIn: boolean; isDaemon: boolean }>("/session");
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
  return (
    <IsDaemon.Provider value={data.isDaemon}>
      {data.signedIn ? (
        <>
          <TopBar
            address={address}
            onSignOut={data.isDaemon ? () => ask("/session/end", {}).then(session.reload) : undefined}
          />
          <main id="main" tabIndex={-1}>
            <View key={address.pathname} address={address} />
          </main>
        </>
      ) : (
        <SignIn address={address} onSignedIn={session.reload} />
      )}
    </IsDaemon.Provider>
  );
}

function TopBar({ address, onSignOut }: { address: URL; onSignOut?: () => void }) {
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
      {onSignOut && (
        <button type="button" class="quiet" onClick={onSignOut}>
          Sign out
        </button>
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
  if (section === "sources" && !id) return <SourcesPage />;
  if (section === "sources" && id && !part) return <SourcePage id={id} />;
  if (section === "sources" && id && snapshot) return <SnapshotPage source={id} snapshot={snapshot} />;
  if (section === "golden" && !id) return <GoldenPage />;
  if (section === "golden" && id === "label") return <LabelPage />;
  if (section === "audits") return id ? <AuditPage id={id} /> : <AuditsPage />;
  if (section === "decisions") return <DecisionsPage />;
  return (
    <Empty title="There is no such page">
      Check the link, or start from <a href="/">the overview</a>.
    </Empty>
  );
}
