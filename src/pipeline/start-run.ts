import type { Ending } from "../api/events";
import { UserError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { redact } from "../core/redact";
import { conversationToResume } from "../run/resume";
import { crewWorker } from "./crew";
import type { Job } from "./index";
import { runPipeline } from "./index";
import type { Pipeline, Worker } from "./parts";
import { settle } from "./settle";

export interface RunRequest extends Pick<Job, "seconds" | "cap"> {
  text: string;
  crew: string | undefined;
  target: HostId | undefined;
  model: string | undefined;
  resume: string | undefined;
  push: boolean;
}

/** `run` starts the pipeline at a request to a crew's lead. */
export async function startRequest(request: RunRequest, pipeline: Pipeline): Promise<Ending> {
  const earlier = request.resume ? conversationToResume(pipeline.machine, request.resume, "run") : undefined;
  const target = request.target ?? earlier?.host;
  const model = request.model ?? earlier?.model;
  if (earlier && !target)
    throw new UserError(`\`run\` began no conversation ${earlier.id} here. If a host did, name that with --target.`);
  async function hire(): Promise<Worker> {
    const ready = await settle(pipeline, {
      crew: request.crew ?? earlier?.crew,
      target,
      capped: request.cap && { model },
      expectsPatch: false,
    });
    const limit = request.push ? "publish" : "edit";
    return crewWorker({ ready, text: redact(request.text), limit, model, resume: earlier?.id }, pipeline);
  }
  return (await runPipeline({ ...request, hire, expectsPatch: false }, pipeline)).ending;
}
