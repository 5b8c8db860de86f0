/** What a check for drift found, and the profile that later checks compare with. `fill_rates` is now in the profile. */
export const driftColumns = `
  ALTER TABLE readings ADD COLUMN signs TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE readings ADD COLUMN history INTEGER;
  -- Deflated JSON, and a hash of the build and the settings that it holds for.
  ALTER TABLE readings ADD COLUMN profile BLOB;
  ALTER TABLE readings ADD COLUMN profile_reader TEXT;
`;
