/** Text in an unknown encoding gets a character for each byte, so that no two texts come out the same. */
export function losslessEncoding(bytes: Buffer): "utf8" | "latin1" {
  return Buffer.from(bytes.toString()).equals(bytes) ? "utf8" : "latin1";
}

export function losslessText(bytes: Buffer): string {
  return bytes.toString(losslessEncoding(bytes));
}
