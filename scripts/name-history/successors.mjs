// Works out what took the place of a name, from the two releases on either side of its removal.
//
// The evidence is what now stands between the tokens that stood around it, how alike the two names are,
// and for a chunk, where its code went.

/** @typedef {import('./names.mjs').Names} Names */

/** Tokens on one side of a name that make a context. Includes are tokens of their own, and need fewer. */
const REACH = { name: 4, chunk: 1 };
/** Words that stand around too many names to say anything about one. */
const COMMON =
  /^(\W|\d+|[bi]?vec\d|mat\d|float|int|bool|void|const|in|out|inout|uniform|varying|return|define|if|ifdef|else|endif)$/;
/** @type {Record<string, string>} */
const FAMILIES = { function: 'call', global: 'value', local: 'value' };
const LEAST_SCORE = 0.6;
const MOST_SUCCESSORS = 4;
/**
 * Where a newcomer stands in a name's place and means something else. `shadergraft fix` writes a sole successor into
 * people's files, so read each new one.
 *
 * @type {Record<string, string[]>}
 */
const CORRECTIONS = {
  '#PHYSICALLY_CORRECT_LIGHTS': [],
  '#SHADOWMAP_TYPE_PCF_SOFT': [],
  '#USE_LIGHT_PROBES_GRID': [],
  BRDF_GGX_Iridescence: ['BRDF_GGX'],
  LinearDisplayP3ToLinearSRGB: [],
  LinearSRGBToLinearDisplayP3: [],
  Uncharted2ToneMapping: [],
  uv2Transform: ['lightMapTransform', 'aoMapTransform'],
  vUv2: ['vLightMapUv', 'vAoMapUv'],
};

/**
 * The likeliest successors of each name that is gone, the best first.
 *
 * @param {string[]} gone
 * @param {Names} before
 * @param {Names} after
 * @returns {Map<string, string[]>}
 */
export function successors(gone, before, after) {
  const [old, now] = [contexts(before), contexts(after)];
  /** @type {(name: string, heir: string) => number} */
  const score = (name, heir) => {
    const [kind, heirKind] = [before.kinds.get(name), after.kinds.get(heir)];
    const isNew = !before.kinds.has(heir);
    const alike = likeness(name, heir);
    if ([kind, heirKind].some((one) => one === 'field')) return isNew ? fieldScore(name, heir, before, after) : 0;
    if (family(kind) !== family(heirKind)) {
      const isGlsl = [kind, heirKind].every((one) => one !== 'chunk' && one !== 'switch');
      return isNew && alike === 1 && isGlsl ? 1 : 0;
    }
    // A chunk that is merged into its namesake is rewritten, and leaves only its words there.
    if (kind === 'chunk' && !isNew && name.replace(/\d/g, '') === heir) {
      if (inherited(words(before, name), words(before, heir), words(after, heir)) > 0) return 1;
    }
    const code = kind === 'chunk' ? inherited(runs(before, name), runs(before, heir), runs(after, heir)) : 0;
    // A name that was split leaves each heir few of its places.
    const places = Math.sqrt(inherited(old.get(name), old.get(heir), now.get(heir)));
    // What was already there moves up when its neighbour goes, so its new places prove little alone.
    if (!isNew && (places === 0 || !heir.startsWith(name))) return code;
    // Functions are rewritten more freely than uniforms and varyings are, so their places count for less.
    return code + (kind === 'global' ? 1.4 : 0.7) * places + alike;
  };
  return new Map(
    gone.map((name) => {
      const scored = [...after.kinds.keys()].map((heir) => ({ heir, score: score(name, heir) }));
      scored.sort((a, b) => b.score - a.score || (a.heir < b.heir ? -1 : 1));
      const least = Math.max(LEAST_SCORE, 0.85 * scored[0].score);
      const heirs = scored.filter(({ score }) => score >= least).slice(0, MOST_SUCCESSORS);
      return [name, CORRECTIONS[name] ?? heirs.map(({ heir }) => heir)];
    }),
  );
}

/** @param {string} [kind] */
function family(kind = '') {
  return FAMILIES[kind] ?? kind;
}

/**
 * A field's heir is a field of its struct and its type, with a name that holds the old one or is held in it.
 *
 * @param {string} name
 * @param {string} heir
 * @param {Names} before
 * @param {Names} after
 */
function fieldScore(name, heir, before, after) {
  const [[struct, old], [heirStruct, now]] = [name, heir].map((key) => key.split('.'));
  const [oldType, newType] = [before.forms.get(name), after.forms.get(heir)].map((forms) => [...(forms ?? [])].join());
  if (!old || !now || struct !== heirStruct || oldType !== newType) return 0;
  return LEAST_SCORE / 4 + likeness(old, now);
}

/**
 * The words of a chunk that say something about it.
 *
 * @param {Names} names
 * @param {string} chunk
 */
function words({ tokens }, chunk) {
  return new Set(tokens.get(chunk.slice(1, -1))?.filter((token) => !COMMON.test(token)));
}

/**
 * The share of a name's marks that an heir has now and did not have before.
 *
 * @param {Set<string> | undefined} marks
 * @param {Set<string> | undefined} had
 * @param {Set<string> | undefined} has
 */
function inherited(marks, had, has) {
  if (!marks?.size || !has) return 0;
  return [...marks].filter((mark) => has.has(mark) && !had?.has(mark)).length / marks.size;
}

/**
 * The runs of tokens that come before and after each name.
 *
 * @param {Names} names
 */
function contexts({ kinds, tokens: texts }) {
  const found = new Map([...kinds.keys()].map((name) => [name, new Set()]));
  for (const tokens of texts.values()) {
    tokens.forEach((token, i) => {
      if (!found.has(token) || tokens[i - 1] === '.') return;
      const reach = kinds.get(token) === 'chunk' ? REACH.chunk : REACH.name;
      const sides = { before: tokens.slice(Math.max(0, i - reach), i), after: tokens.slice(i + 1, i + 1 + reach) };
      for (const [side, run] of Object.entries(sides)) {
        if (!run.every((word) => COMMON.test(word))) found.get(token)?.add(`${side} ${run.join(' ')}`);
      }
    });
  }
  return found;
}

/**
 * Every run of five tokens in a chunk.
 *
 * @param {Names} names
 * @param {string} chunk
 */
function runs({ tokens }, chunk) {
  const code = tokens.get(chunk.slice(1, -1)) ?? [];
  return new Set(code.slice(4).map((_, i) => code.slice(i, i + 5).join(' ')));
}

/**
 * From 0 to 1, by the runs of three letters that two names share.
 *
 * @param {string} a
 * @param {string} b
 */
function likeness(a, b) {
  const [x, y] = [a, b].map((name) => {
    const letters = name.toLowerCase().replace(/[<>#_]/g, '');
    return new Set([...letters.slice(2)].map((_, i) => letters.slice(i, i + 3)));
  });
  return (2 * [...x].filter((run) => y.has(run)).length) / (x.size + y.size || 1);
}
