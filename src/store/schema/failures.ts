/** Why a capture gave no whole listing. */
export const failureColumns = `
  -- Whether its site was down, blocked or changed. Null for a good capture, and where nobody noted it.
  ALTER TABLE captures ADD COLUMN failure TEXT;
  -- It met a new design, and may lack later pages. So it is not whole even when its own leave quarantine.
  ALTER TABLE captures ADD COLUMN cut_short INTEGER NOT NULL DEFAULT 0;
`;
