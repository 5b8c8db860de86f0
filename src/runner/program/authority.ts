import { spawnSync } from "node:child_process";
import { generateKeyPairSync, randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { entryOf } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";

const settings = `[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[site]
subjectAltName = $ENV::SITE
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
`;

/** A certificate authority that one run trusts, and that ends with it. */
export class Authority {
  readonly file: string;
  readonly #folder: string;
  readonly #key: string;
  readonly #contexts = new Map<string, SecureContext>();
  #request: string | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.file = join(folder, "authority.pem");
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    this.#key = String(privateKey.export({ type: "pkcs8", format: "pem" }));
    writeFileSync(join(folder, "key.pem"), this.#key);
    writeFileSync(join(folder, "settings"), settings);
    const words = "req -x509 -new -key key.pem -config settings -extensions authority -days 2 -subj /CN=Sweepgate";
    writeFileSync(this.file, this.#openssl(words));
  }

  contextFor(host: string): SecureContext {
    return entryOf(this.#contexts, host, () => {
      this.#request ??= this.#openssl("req -new -key key.pem -config settings -subj /CN=site");
      const words = `x509 -req -CA authority.pem -CAkey key.pem -set_serial ${randomInt(2 ** 40)} -days 2 -extfile settings -extensions site`;
      const site = isIP(host) ? `IP:${host}` : `DNS:${host.replace(/[^\w.-]/g, "") || "localhost"}`;
      return createSecureContext({ key: this.#key, cert: this.#openssl(words, this.#request, site) });
    });
  }

  #openssl(words: string, input?: string, site = "DNS:localhost"): string {
    const env = { PATH: `${process.env.PATH}:/usr/bin`, SITE: site };
    const { status, stdout, stderr, error } = spawnSync("openssl", words.split(" "), {
      cwd: this.#folder,
      env,
      input,
      encoding: "utf8",
    });
    if (status === 0) return stdout;
    throw new UserError(`Running a program takes openssl (${error?.message ?? stderr.trim()}). Install it, and rerun.`);
  }
}
