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

const emit = (h, state) => (h.states ? h.states[state].emit : h.emit);
const advance = (h, state, symbol) => h.states?.[state].next?.[symbol] ?? state;

// The posterior, and each hypothesis's state. A state moves on the agent's symbols too.
function believe({ hypotheses, history }) {
  const symbols = history.flatMap((turn) => turn.symbols);
  const gate = history.flatMap((turn) => turn.symbols.map(() => turn.by === "agent"));
  const states = hypotheses.map((h) => h.start);
  const likelihoods = hypotheses.map((h, i) =>
    symbols.map((symbol) => {
      const chance = number(emit(h, states[i])[symbol]);
      states[i] = advance(h, states[i], symbol);
      return chance;
    }),
  );
  return { states, weights: weigh(hypotheses.map((h) => number(h.weight)), likelihoods, gate) };
}

const operations = {
  divergence(request) {
    const complete = (law) => [...law, Math.max(0, 1 - sum(law))];
    const [p, q] = [request.p, request.q].map((law) => complete(law.map((c) => number(c))));
    const kl = sum(p.map((chance, i) => (chance ? chance * Math.log(chance / q[i]) : 0)));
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
    const numbers = (row) => row.map((c) => number(c));
    return weigh(numbers(prior), likelihoods.map(numbers), gate);
  },

  posterior: (request) => believe(request).weights,

  action(request) {
    const { weights, states } = believe(request);
    const { max_length, end, stop } = request.action;
    const tokens = {};
    // One hypothesis writes the whole token.
    function write(h, state, prefix, reach) {
      for (const [symbol, chance] of Object.entries(emit(h, state))) {
        const token = [...prefix, symbol];
        const mass = reach * number(chance);
        const ending = symbol === end || token.length === max_length ? 1 : number(stop);
        if (mass * ending) tokens[token.join(" ")] = (tokens[token.join(" ")] ?? 0) + mass * ending;
        if (mass && ending < 1) write(h, advance(h, state, symbol), token, mass * (1 - ending));
      }
    }
    if (weights !== IMPOSSIBLE) request.hypotheses.forEach((h, i) => write(h, states[i], [], weights[i]));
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
