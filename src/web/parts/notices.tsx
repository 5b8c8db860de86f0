import { useEffect, useState } from "preact/hooks";
import { type Notice, noticeEvent } from "../writes.ts";
import { Icon } from "./marks.tsx";
import { Prose } from "./text.tsx";
import { UndoButton } from "./write-button.tsx";

/** The word on the last write. It stays until it is closed, or until the next write or view. */
export function Notices({ view }: { view: string }) {
  const [notice, setNotice] = useState<Notice & { view: string }>();
  useEffect(() => {
    const show = ({ detail }: CustomEvent<Notice | null>) =>
      setNotice(detail ? { ...detail, view: location.pathname } : undefined);
    addEventListener(noticeEvent, show as EventListener);
    return () => removeEventListener(noticeEvent, show as EventListener);
  }, []);
  useEffect(() => setNotice((old) => (old?.view === view ? old : undefined)), [view]);
  return (
    <div class="notices" role="status">
      {notice && (
        <div class={`notice ${notice.tone}`} role={notice.tone === "good" ? undefined : "alert"}>
          <Icon tone={notice.tone} />
          <p>
            <Prose text={notice.text} />
          </p>
          {notice.undo && <UndoButton path={notice.undo} />}
          <button type="button" class="quiet small" aria-label="Close this notice" onClick={() => setNotice(undefined)}>
            ✕
          </button>
        </div>
      )}
    </div>
  );
}
