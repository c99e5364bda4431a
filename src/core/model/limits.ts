/** Past one of these, the one object is refused. */
export const LIMITS = {
  expressionLength: 4096,
  expressionDepth: 32,
  tags: 32,
  /** Comparisons and bounds, in a pod's own expressions and in all the policies that select it. */
  ruleTerms: 5000,
  /** Pod affinity, anti-affinity and topology spread terms together. */
  podTerms: 100,
  /** What keeping their counts may cost, in pods counted: for one pod's rules, and for all those of a namespace. */
  countedByPod: 2_000_000,
  countedByNamespace: 20_000_000,
  queueDepth: 16,
  queueNameLength: 253,
  gangSize: 10_000,
  /** For planning one gang once, which cannot be cut in slices. The largest gang usually needs under half. */
  gangWork: 2_000_000,
  fileBytes: 256 * 2 ** 20,
} as const;
