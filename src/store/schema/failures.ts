/** Whether a capture's site was down, blocked or changed. Null for a good capture, and where nobody noted it. */
export const failureColumn = "ALTER TABLE captures ADD COLUMN failure TEXT;";
