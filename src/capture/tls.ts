import { FetchError } from "./http.ts";

/** No secure connection could be made, to any page of the site. */
export class TlsError extends FetchError {}

const causes: [code: RegExp, words: string][] = [
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    "the site does not speak HTTPS on this port. Try its url with http://",
  ],
  [
    /UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|DH_KEY_TOO_SMALL|UNSAFE_LEGACY_RENEGOTIATION|HANDSHAKE_FAILURE|NO_CIPHERS/,
    "the site offers only an old kind of TLS, which is unsafe. Use its http:// url if it has one, or capture it with " +
      "NODE_OPTIONS='--tls-min-v1.0 --tls-cipher-list=DEFAULT@SECLEVEL=0', which weakens every connection of that run",
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    "the site's certificate is out of date. Tell its owner, or check this machine's clock",
  ],
  [/CERT_ALTNAME_INVALID/, "the site's certificate is for another name. Check the url's host"],
  [
    /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/,
    "the site's certificate comes from no authority that this machine knows. If you trust that, name its certificate in NODE_EXTRA_CA_CERTS",
  ],
  [/ERR_SSL_|SSL ROUTINES/, "no secure connection could be made to the site. See whether a browser opens it"],
];

/** OpenSSL's own message names a line of its source, and no way out. */
export function tlsErrorOf(error: unknown): TlsError | undefined {
  const { code, message } = Object(error);
  const facts = `${code} ${
    code === "EPROTO"
      ? String(message)
          .toUpperCase()
          .replace(/(?<!SSL) /g, "_")
      : ""
  }`;
  const [, words] = causes.find(([pattern]) => pattern.test(facts)) ?? [];
  return words === undefined ? undefined : new TlsError(words, { failure: "down" });
}
