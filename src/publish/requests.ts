// Whether a comment asks for anything. In doubt it does, as a request that is missed costs more than a model's run.

const COMMAND =
  /^(\/[a-z][\w-]*(?![\w/-])|@[\w-]*(bot|ai|mergify\w*|codex|copilot|claude)\b(\[bot\])?)( [^\n]{0,80})?$/i;
const PRAISE =
  /\b(thanks?|thx|ty|lgtm|ship ?it|approved?|nice|great|awesome|perfect|excellent|cheers|well done|(looks?|sounds?|seems?|all) (good|fine|right)|good (catch|work|job|find)|makes sense|works (for me|now)|ok(ay)?|agreed?|done|ack|any (news|updates?)|bump|ping|ptal)\b/i;
const REQUEST =
  /\?|```|\b(please|pls|nit|but|however|though|except|once|before|after|if|should(n't)?|could|would|can (you|we)|let's|must|needs?|needed|todo|consider|suggest\w*|prefer|instead|maybe|missing|wrong|typo|still|fails?|failing|br(eaks?|oken)|don't|doesn't|not|also|just|only|one (more )?thing)\b/i;
const ORDER =
  /(^|[.,;:!\n-]\s*|\b(and|now) )(add|remove|delete|drop|rename|use|move|change|make|fix|update|replace|revert|keep|avoid|handle|check|test|document|rebase|return|put|split|set)\b/i;

export function asksForSomething(text: string, isApproval = false): boolean {
  const own = text.replace(/^>.*$/gm, "").trim();
  const lines = own.split(/\s*\n\s*/).filter((line) => !COMMAND.test(line));
  const said = lines
    .join("\n")
    .replace(/:[\w+-]+:|@[\w-]+/g, "")
    .replace(/\b(any (news|updates?))( on this)?\?+/gi, "$1");
  if (!/\p{L}/u.test(said)) return said.includes("?");
  return REQUEST.test(said) || ORDER.test(said.trim()) || !(isApproval || PRAISE.test(said));
}
