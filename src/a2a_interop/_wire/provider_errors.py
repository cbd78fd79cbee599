"""Recognises a model provider's error that an agent passed on: a quota, a safety block, a bad key.

Only the ends of a text are read, so the work does not grow with it.
"""

import json
import re

from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.reply import Carrier, Reply

_READ = 1_000
_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL
_AS_CLIENT_LIBRARIES_PUT_IT = r"""
    (?:error\s+code|status(?:[\s_]+code)?|http)\W+[45]\d\d\W+(?:\{|(?-i:[A-Z_]{8})|model_name)
  | [45]\d\d\W+(?-i:[A-Z]+(?:_[A-Z]+)+|UNAVAILABLE|UNAUTHENTICATED|INTERNAL)\b
  | (?:http\W+)?(?:429\W+too\s+many\s+requests|503\W+service\s+unavailable|529\W+overloaded
                 |502\W+bad\s+gateway|504\W+gateway\s+time.?out)\s*(?:$|[]:.{'-])
  | (?:\w+\.){0,5}(?:RateLimit|Throttling|ResourceExhausted|APIStatus|APIConnection|APITimeout
                |Overloaded|Authentication|ServiceUnavailable|ContextWindowExceeded
                |AccessDenied|ModelNotReady|ModelTimeout|ModelThrottled|ModelError
                |ServiceQuotaExceeded|DefaultCredentials|NoCredentials|UnrecognizedClient
                |ContentPolicyViolation|ContentFilter|BlockedPrompt|StopCandidate|BudgetExceeded)
    (?:Error|Exception)\s*[:(]
  | (?:openai|anthropic|litellm|botocore|google\.(?:genai|api_core))\.[\w.]+(?<!\.com)(?<!\.ai)\s*:
  | (?:OpenAI|Anthropic|Azure|Bedrock|VertexAI|Gemini)Exception\b\s*(?:\w+Error\s*)?[-:]
  | \(\w+Exception\)\s+when\s+calling
  | request\s+failed\s+with\s+status\s+code\s+(?:429|5\d\d) | \[GoogleGenerativeAI\s+Error\]
  | (?:connection\s+error|request\s+timed\s+out)\.?$
  | on\s+how\s+to\s+mitigate\s+this\s+issue.{0,200}?RESOURCE_EXHAUSTED
  | (?:\[\s*)?\{\s*["'](?:type["']\s*:\s*["'])?error["'](?!\s*:\s*(?:null|none|false))
    .{0,300}?(?:quota|rate.limit|overloaded|exhausted|api.key|content.(?:filter|policy|management)
               |["']code["']\s*:\s*429)
"""
_CODES = r"""
    (?-i:RESOURCE_EXHAUSTED|insufficient_quota|rate_limit_(?:error|exceeded)|overloaded_error
        |context_length_exceeded|invalid_api_key|API_KEY_INVALID|DeploymentNotFound|model_not_found
        |content_filter|content_policy_violation|ResponsibleAIPolicyViolation|PROHIBITED_CONTENT
        |guardrail_intervened|GUARDRAIL_INTERVENED)\s*(?:$|[:.,-])
"""
_QUOTA = r"""
    resource\s+(?:has\s+been\s+)?exhausted\s*(?:$|[:.(])
  | you\s+(?:have\s+)?exceeded\s+your\s+current\s+quota
  | (?:quota\s+exceeded|rate\s+limit\s+(?:is\s+)?(?:reached|exceeded))\s*
    (?:$|[:.,]|for\s+(?:quota|metric|model|requests|tokens|project|organi[sz]ation|default-
                     |[a-z]+(?:-\w*\d|\d|\.googleapis)))
  | this\s+request\s+would\s+exceed\s.{0,80}?rate\s+limit
  | number\s+of\s+(?:request\s+tokens|requests)\s+has\s+exceeded\s+your
  | too\s+many\s+(?:requests|tokens)(?:\s+per\s+day)?,\s+please\s+wait\s+before\s+trying\s+again
  | (?:your\s+)?requests\s+to\s.{0,160}?have\s+exceeded\s.{0,20}?rate\s+limit
  | your\s+credit\s+balance\s+is\s+too\s+low | budget\s+has\s+been\s+exceeded!
  | no\s+deployments\s+available\s+for\s+selected\s+model
  | the\s+model\s+is\s+overloaded | this\s+model's\s+maximum\s+context\s+length\s+is
  | prompt\s+is\s+too\s+long:\s+\d+\s+tokens
"""
_SAFETY_BLOCK = r"""
    the\s+response\s+was\s+filtered\s+due\s+to\s+the\s+prompt
  | your\s+request\s+was\s+rejected\s+(?:as\s+a\s+result\s+of|by)\s+(?:our|the)\s+safety\s+system
  | invalid\s+prompt:\s+your\s+prompt\s+was\s+flagged
  | output\s+blocked\s+by\s+content\s+filtering\s+policy
  | (?:the\s+)?(?:model\s+)?(?:response|prompt|candidate|content|request)\s+(?:was\s+)?blocked\s+
    (?:due\s+to|for|by)\s+(?:the\s+|a\s+)?
    (?:safety|prohibited.content|recitation|blocklist|content\s+filter|guardrail)
  | (?:finish|block|stop)[_\s]?reason\W{1,6}(?:\w+\.)?
    (?:safety|prohibited_content|recitation|blocklist|content_filter|guardrail_intervened)
  | sorry,\s+the\s+model\s+cannot\s+answer\s+this\s+question
"""
_BAD_KEY = r"""
    incorrect\s+api\s+key\s+provided | api\s+key\s+(?:not\s+valid|expired)\b | invalid\s+x-api-key
  | access\s+denied\s+due\s+to\s+invalid\s+subscription\s+key
  | the\s+security\s+token\s+included\s+in\s+the\s+request\s+is\s+(?:invalid|expired)
  | you\s+don.t\s+have\s+access\s+to\s+the\s+model\s+with
  | the\s+api_key\s+client\s+option\s+must\s+be\s+set | invalid\s+proxy\s+server\s+token\s+passed
  | the\s+api\s+deployment\s+for\s+this\s+resource\s+does\s+not\s+exist
"""
_SIGNATURE = rf"""
    (?: {_AS_CLIENT_LIBRARIES_PUT_IT} | {_CODES}
      | (?:[45]\d\d\W+)? (?: {_QUOTA} | {_SAFETY_BLOCK} | {_BAD_KEY} ) )
"""
# An answer that merely discusses an error does not open with one, or goes on to explain it.
_LEAD_IN = r"""
    (?: (?:an?\s+)?(?:\w+\s+)?(?:error|exception|failed|failure)(?:\s+occurred)?\W{1,8}
      | (?:(?:i.m\s+|i\s+am\s+)?sorry|i\s+apologi[sz]e|oops|something\s+went\s+wrong|error|exception
          |failed|an?\s+(?:\w+\s+)?error\s+(?:has\s+)?occurred|there\s+was\s+an?\s+(?:error|problem)
          |(?:i\s+(?:was\s+|am\s+)?)?(?:unable\s+to|could\s+not|couldn.t)
          |i\s+(?:encountered|ran\s+into)|(?:\w+\s+){1,3}failed)\b[^:\n]{0,80}:\s*+
      | \[?\w+(?:Error|Exception)\W{1,8}
    ){0,2}
"""
_EXPLAINS = r"(?!\W*(?:errors?\s+)?(?:means|is|are|indicates|occurs|happens|usually|typically)\b)"
_OPENING = re.compile(rf"\W{{0,4}}?(?P<lead_in>{_LEAD_IN}){_SIGNATURE}{_EXPLAINS}", _FLAGS)
_EXPLANATION = re.compile(
    r"""\b(?: (?:this|that|it|which|error|message)\s+(?:\w+ly\s+)?(?:means|indicates)
            | (?:happens|occurs|appears|raised|thrown|returned)\s+(?:when|if)
            | (?:here\s+is|here.s)\s+(?:how|what|why) | (?:what|how)\s+(?:it|to)\s+(?:means|fix) )\b
    """,
    _FLAGS,
)
_BARE_STATUS = re.compile(
    r"""\W{0,4}(?:\w+\s+)?error\W+(?:http\W+)?
        (?:401\W+unauthori[sz]ed|403\W+forbidden|500\W+internal\s+server\s+error)\W*$""",
    _FLAGS,
)
_ANYWHERE = re.compile(rf"(?<![\w.]){_SIGNATURE}", _FLAGS)
# A gateway, a platform or the agent itself also limits rates and refuses keys, but not like this.
_ONLY_OF_A_MODEL = re.compile(
    rf"""(?<![\w.])(?:{_SAFETY_BLOCK}) | error\s+code:\s+[45]\d\d\s+-\s+\{{
      | openai|anthropic|litellm|gpt-|claude-|gemini-|generativelanguage|vertex.?ai.?exception
      | \bmodel\b | base_model | (?:InvokeModel|Converse)\w*\s+operation | ChatCompletions
      | (?:many|input|output|request)\s+tokens | tokens\s+per | token\s+rate
      | insufficient_quota | your\s+current\s+quota | credit\s+balance | overloaded_error
      | rate_limit_error | authentication_error | incorrect\s+api\s+key\s+provided
      | content_filter | content_policy | DeploymentNotFound | api\s+deployment
      | 429\s+RESOURCE_EXHAUSTED | resource\s+(?:has\s+been\s+)?exhausted\s*[.(]
    """,
    _FLAGS,
)
_A_GATEWAYS_STATUSES = (401, 403, 404, 429, 502, 503, 504)


def _ends_of(text: str) -> list[str]:
    """A stack trace names its error last."""
    return [text[:_READ].strip(), text[_READ:][-_READ:].strip()]


def is_provider_error(text: str) -> bool:
    """For text that is offered as an answer."""
    opening = text[:_READ].strip()
    if match := _OPENING.match(opening):
        return bool(match["lead_in"]) or not _EXPLANATION.search(opening)
    return _BARE_STATUS.match(opening) is not None


def mentions_provider_error(text: str) -> bool:
    """For text that is already known to report a failure."""
    return any(map(_ANYWHERE.search, _ends_of(text)))


def _reports_one(value: object) -> bool:
    """For JSON, in which the error may be any string."""
    text = json.dumps(value, ensure_ascii=False)
    lines = (line for end in _ends_of(text) for line in re.split(r'\\*"|\\n', end))
    return mentions_provider_error(text) or any(map(_ANYWHERE.search, lines))


def _is_of_a_model(text: str) -> bool:
    return any(map(_ONLY_OF_A_MODEL.search, _ends_of(text)))


def names_a_provider(exchange: Exchange) -> bool:
    """For a status that a gateway also gives: the agent passed on its model's error."""
    body = exchange.body.decode(errors="replace")
    is_page = exchange.media_type == "text/html"
    return not is_page and _is_of_a_model(body) and _reports_one(body)


def is_from_provider(outcome: Outcome) -> bool:
    """For a call that failed, with an error or with a response that is no JSON."""
    error, frames = outcome.error, outcome.exchange.frames
    if error is None:
        return any(is_provider_error(each.data) for each in frames[len(outcome.documents) :][:1])
    said: list[object] = [error.message, error.raw]
    if error.http_status in _A_GATEWAYS_STATUSES and not _is_of_a_model(json.dumps(said)):
        return False
    return mentions_provider_error(error.message) or _reports_one(said)


def ended_by_provider(reply: Reply) -> bool:
    """For a task that failed or was rejected. The reason may be text, data or metadata."""
    last_words: list[Json] = [*reply.progress[-1:], reply.status_message or {}]
    texts = [reply.text_in(Carrier.STATUS), reply.answer]
    return any(map(mentions_provider_error, texts)) or any(map(_reports_one, last_words))
