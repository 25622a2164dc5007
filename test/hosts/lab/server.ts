import { textIn } from "./script";

/** A scripted model on loopback. It keeps each request, with what it billed for it. */
export function modelServer(driver, repo) {
  const model = { scenario: {}, requests: [] };
  let count = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 120,
    async fetch(request) {
      if (!new URL(request.url).pathname.endsWith(driver.endpoint)) return new Response("", { status: 404 });
      const raw = await request.text();
      const body = JSON.parse(raw);
      const { messages, thread, results } = driver.read(body, request.headers);
      const script = /@@([\w-]+)/.exec(textIn(messages))?.[1];
      const turn = model.requests.filter((seen) => seen.script === script && seen.thread === thread).length;
      const bytes = Buffer.byteLength(raw);
      const billed = { input: Math.ceil(bytes / 4), cached: 300, output: 40 + turn };
      const seen = { script, thread, body, bytes, billed, results, model: body.model, text: textIn(messages) };
      model.requests.push(seen);
      const planned = (model.scenario[script] ?? []).flatMap(driver.turnsFor ?? ((step) => [step]))[turn] ?? "Done.";
      const step = typeof planned === "function" ? await planned(seen) : planned;
      if (step instanceof Response) return step;
      return driver.respond(typeof step === "string" ? step : [step].flat(), { id: ++count, body, billed, repo });
    },
  });
  return Object.assign(model, { url: `http://127.0.0.1:${server.port}`, stop: () => server.stop(true) });
}
