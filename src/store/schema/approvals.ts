/** Approvals, and what findings, reach and the lives of sources added to a stored sweep. */
export const approvalTables = `
  ALTER TABLE acceptances ADD COLUMN approval TEXT;

  UPDATE sweeps SET plan = json_set(plan, '$.approvals', json('[]')) WHERE plan IS NOT NULL;

  UPDATE sweeps SET report = json_set(report,
    '$.findings', json((SELECT json_group_array(json_object(
      'code', 'uncoded', 'verdict', sweeps.verdict, 'source', NULL, 'message', value, 'next', json('[]')
    )) FROM json_each(sweeps.report, '$.reasons'))),
    '$.sources', json('{"new": [], "removed": [], "redesigned": []}'),
    '$.outside', json('[]')
  ) WHERE report IS NOT NULL;
  UPDATE sweeps SET report = json_set(report, '$.proof.changedLines.outside', 0)
    WHERE json_type(report, '$.proof.changedLines') = 'object';

  -- Its reach was not measured, and its changed lines have no stamps. Their text stands in.
  UPDATE sweeps SET evidence = json_set(evidence,
    '$.reach', NULL,
    '$.isUnedited', json('false'),
    '$.rulings', json('{"opposed": [], "events": {}, "limits": {}}'),
    '$.code.unparsable', json('[]'),
    '$.code.stamps', json('{}'),
    '$.code.hunks', json('{}'),
    '$.code.lines', json((SELECT json_group_array(json_set(value, '$.stamp', json_extract(value, '$.text')))
      FROM json_each(sweeps.evidence, '$.code.lines')))
  ) WHERE json_type(evidence) = 'object';
  UPDATE sweeps SET evidence = json_set(evidence, '$.golden.cases', json('{}'))
    WHERE json_type(evidence, '$.golden') = 'object';
`;
