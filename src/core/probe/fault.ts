/** A fault that a user wrote: one piece of text to replace, or a unified diff. */
export type Fault = { id: string } & ({ file: string; find: string; replace: string } | { patch: string });
