// The oracle protocol in doubles, for Node. Test it with: uiai conform -- node subject.js
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const number = (text = "0/1") => text.split("/").map(Number).reduce((p, q) => p / q);
const IMPOSSIBLE = Symbol();

// Logarithms, so that a weight can fall below 1e-308 and come back.
function weigh(prior, likelihoods, gate) {
  const logs = prior.map(
    (weight, i) => Math.log(weight) + sum(likelihoods[i].map((c, k) => (gate[k] ? 0 : Math.log(c)))),
  );
  const top = Math.max(...logs);
  if (top === -Infinity) return IMPOSSIBLE;
  const weights = logs.map((log) => Math.exp(log - top));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

const scaled = (weights) => weights.map((weight) => weight / sum(weights));
const numbers = (table) => Object.fromEntries(Object.entries(table).map(([k, c]) => [k, number(c)]));

// Σ weight · law, key by key.
function mix(weights, laws) {
  const mixed = {};
  laws.forEach((law, i) => {
    for (const key in law) mixed[key] = (mixed[key] ?? 0) + weights[i] * law[key];
  });
  return mixed;
}

// A generator is the law of its next symbol, and the generator that follows a symbol. It learns
// from that symbol only if it is evidence.
function generator(table) {
  if (table.dirichlet) return dirichlet(numbers(table.dirichlet), table.order ?? 0, [], {});
  if (table.mixture) {
    return mixture(table.mixture.map((h) => number(h.weight)), table.mixture.map(generator));
  }
  if (table.states) return hidden(table.states, chances(table.start));
  return hidden({ only: table }, { only: 1 });
}

function dirichlet(prior, order, context, seen) {
  const counts = seen[context] ?? prior;
  return {
    law: mix([1 / sum(Object.values(counts))], [counts]),
    after(symbol, isEvidence) {
      const more = { ...seen, [context]: mix([1, +isEvidence], [counts, { [symbol]: 1 }]) };
      return dirichlet(prior, order, order ? [...context, symbol].slice(-order) : [], more);
    },
  };
}

function reweighted(weights, laws, symbol, isEvidence) {
  const masses = weights.map((weight, i) => weight * (laws[i][symbol] ?? 0));
  return scaled(isEvidence && sum(masses) ? masses : weights);
}

function mixture(weights, members) {
  const laws = members.map((member) => member.law);
  return {
    law: mix(scaled(weights), laws),
    after: (...move) => mixture(reweighted(weights, laws, ...move), members.map((m) => m.after(...move))),
  };
}

// An automaton is the case in which one state has all the chance.
const chances = (target) => (typeof target === "string" ? { [target]: 1 } : numbers(target));

function hidden(states, belief) {
  const [names, weights] = [Object.keys(belief), Object.values(belief)];
  const laws = names.map((name) => numbers(states[name].emit));
  return {
    law: mix(weights, laws),
    after(symbol, isEvidence) {
      const moves = names.map((name) => chances(states[name].next?.[symbol] ?? states[name].then ?? name));
      return hidden(states, mix(reweighted(weights, laws, symbol, isEvidence), moves));
    },
  };
}

// The posterior, and each hypothesis as it goes on from the history.
function believe({ hypotheses, history }) {
  const symbols = history.flatMap((turn) => turn.symbols);
  const gate = history.flatMap((turn) => turn.symbols.map(() => turn.by === "agent"));
  const generators = hypotheses.map(generator);
  const likelihoods = hypotheses.map((_, i) =>
    symbols.map((symbol, k) => {
      const chance = generators[i].law[symbol] ?? 0;
      generators[i] = generators[i].after(symbol, !gate[k]);
      return chance;
    }),
  );
  return { generators, weights: weigh(hypotheses.map((h) => number(h.weight)), likelihoods, gate) };
}

// One hypothesis writes the whole token.
function tokenLaw(writer, rule, prefix = [], reach = 1, law = {}) {
  for (const [symbol, chance] of Object.entries(writer.law)) {
    const [token, mass] = [[...prefix, symbol], reach * chance];
    const ending = symbol === rule.end || token.length === rule.max_length ? 1 : number(rule.stop);
    if (mass * ending) law[token.join(" ")] = mass * ending;
    if (mass && ending < 1) tokenLaw(writer.after(symbol, true), rule, token, mass * (1 - ending), law);
  }
  return law;
}

// All the chance goes to the likeliest, with ties split evenly.
function likeliest(chances) {
  const most = Math.max(...chances);
  return scaled(chances.map((chance) => +(chance === most)));
}

const operations = {
  divergence(request) {
    const complete = (law) => [...law, Math.max(0, 1 - sum(law))];
    const [p, q] = [request.p, request.q].map((law) => complete(law.map((c) => number(c))));
    const kl = sum(p.map((chance, i) => (chance ? chance * (Math.log(chance) - Math.log(q[i])) : 0)));
    const tv = sum(p.map((chance, i) => Math.abs(chance - q[i]))) / 2;
    return { kl: kl === Infinity ? "inf" : Math.max(0, kl), tv };
  },

  segment({ symbols, gate }) {
    const history = [];
    symbols.forEach((symbol, k) => {
      if (gate[k] !== gate[k - 1]) history.push({ by: gate[k] ? "agent" : "world", symbols: [] });
      history.at(-1).symbols.push(symbol);
    });
    return history;
  },

  weigh({ prior, likelihoods, gate }) {
    const read = (row) => row.map((c) => number(c));
    return weigh(read(prior), likelihoods.map(read), gate);
  },

  posterior: (request) => believe(request).weights,

  action(request) {
    const { weights, generators } = believe(request);
    if (weights === IMPOSSIBLE) return { tokens: {}, halt: 1 };
    const laws = generators.map((writer) => tokenLaw(writer, request.action));
    let tokens = mix(request.agent === "map" ? likeliest(weights) : weights, laws);
    if (request.agent === "greedy") {
      const names = Object.keys(tokens).filter((name) => tokens[name]);
      tokens = mix(likeliest(names.map((name) => tokens[name])), names.map((name) => ({ [name]: 1 })));
    }
    return { tokens, halt: Math.max(0, 1 - sum(Object.values(tokens))) };
  },
};

function answer(request) {
  if (!Object.hasOwn(operations, request.op)) return { unsupported: true };
  const result = operations[request.op](request);
  return result === IMPOSSIBLE ? { error: "impossible-evidence" } : { result };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...answer(request) }));
  });
