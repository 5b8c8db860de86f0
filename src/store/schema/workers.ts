/** A sweep that goes on after a restart cuts new batches, so those that wait for a worker need no table. */
export const withoutBatches = "DROP TABLE batches;";
