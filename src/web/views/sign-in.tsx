import { ask } from "../api.ts";
import { ErrorNotice } from "../parts/states.tsx";
import { navigate, useTitle } from "../router.ts";
import { useIsDaemon } from "../session.ts";
import { useAction } from "../writes.ts";

/** It stands in for whichever view was asked for, so the link still leads there afterwards. */
export function SignIn({ address, onSignedIn }: { address: URL; onSignedIn: () => Promise<void> }) {
  useTitle("Sign in");
  const isDaemon = useIsDaemon();
  const { busy, error, run } = useAction({ needsSession: false });
  const refused = address.searchParams.has("refused") ? "The token in that link was not accepted." : undefined;

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const token = new FormData(event.target as HTMLFormElement).get("token");
    run(async () => {
      await ask("/session", { token });
      address.searchParams.delete("refused");
      navigate(address.href, { replace: true });
      await onSignedIn();
    });
  }
  return (
    <main class="sign-in">
      <form class="card padded stack" onSubmit={submit}>
        <h1 class="brand">Sign in to Sweepgate</h1>
        <label>
          Token
          <input name="token" type="password" required autocomplete="current-password" autofocus />
        </label>
        <ErrorNotice error={error ?? refused} />
        <button type="submit" class="primary" aria-busy={busy}>
          Sign in
        </button>
        {isDaemon ? (
          <p class="soft">
            Use your own from <code>sweepgate tokens add</code>, so that decisions carry your name. The daemon's{" "}
            <code>SWEEPGATE_TOKEN</code> works too or, if that is not set, the file <code>token</code> in its store.
          </p>
        ) : (
          <p class="soft">
            Or open the link that <code>sweepgate ui</code> printed. It is new at each start.
          </p>
        )}
      </form>
    </main>
  );
}
