"""Recognises a model provider's error that an agent passed on as its answer."""

import re

from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_object, as_text, object_in

_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL
_SIGNATURE = r"""
    (?: (?:error\s+code|status(?:\s+code)?|http)\W+[45]\d\d\W+(?:\{|(?-i:[A-Z_]{8}))
      | [45]\d\d\W+(?-i:[A-Z]+(?:_[A-Z]+)+|UNAVAILABLE|UNAUTHENTICATED|INTERNAL)\b
      | (?-i:RESOURCE_EXHAUSTED|insufficient_quota|rate_limit_(?:error|exceeded)|overloaded_error
            |context_length_exceeded|invalid_api_key|DeploymentNotFound)\s*(?:$|[:.,-])
      | (?:http\W+)?(?:429\W+too\s+many\s+requests|503\W+service\s+unavailable|529\W+overloaded
                     |502\W+bad\s+gateway|504\W+gateway\s+time.?out)\s*(?:$|[]:.{'-])
      | (?:429\W+)?resource\s+(?:has\s+been\s+)?exhausted\s*(?:$|[:.(])
      | (?:\w+\.)*(?:RateLimit|Throttling|ResourceExhausted|APIStatus|APIConnection|APITimeout
                    |Overloaded|Authentication|ServiceUnavailable|ContextWindowExceeded
                    |AccessDenied|ModelNotReady|ModelTimeout
                    |ServiceQuotaExceeded|DefaultCredentials|NoCredentials)
        (?:Error|Exception)\s*[:(]
      | (?:openai|anthropic|litellm|botocore|google\.(?:genai|api_core))\.[\w.]+\s*:
      | \(\w+Exception\)\s+when\s+calling
      | (?:429\W+)?you\s+(?:have\s+)?exceeded\s+your\s+current\s+quota
      | (?:429\W+)?(?:quota\s+exceeded|rate\s+limit\s+(?:reached|exceeded))\s*(?:$|[:.,]|for\b)
      | request\s+failed\s+with\s+status\s+code\s+(?:429|5\d\d) | \[GoogleGenerativeAI\s+Error\]
      | the\s+api\s+deployment\s+for\s+this\s+resource\s+does\s+not\s+exist
      | incorrect\s+api\s+key\s+provided | api\s+key\s+not\s+valid | invalid\s+x-api-key
      | (?:connection\s+error|request\s+timed\s+out)\.?$
      | the\s+model\s+is\s+overloaded | this\s+model's\s+maximum\s+context\s+length\s+is
      | your\s+credit\s+balance\s+is\s+too\s+low
      | requests\s+to\s+the\s.{0,120}?have\s+exceeded\s+(?:call|token)\s+rate\s+limit
      | \[?\s*\{\s*["'](?:type["']\s*:\s*["'])?error["'](?!\s*:\s*(?:null|none|false))
        .{0,300}?(?:quota|rate.limit|overloaded|exhausted|api.key|["']code["']\s*:\s*429)
    )
"""
# An answer that merely discusses an error does not open with one, or goes on to explain it.
_LEAD_IN = r"""
    (?: (?:an?\s+)?(?:\w+\s+)?(?:error|exception|failed|failure)(?:\s+occurred)?\W+
      | (?:(?:i.m\s+|i\s+am\s+)?sorry|something\s+went\s+wrong|error|exception|failed
          |an?\s+(?:\w+\s+)?error\s+(?:has\s+)?occurred
          |i\s+(?:encountered|ran\s+into)|(?:\w+\s+){1,3}failed)\b[^:\n]{0,80}:\s*
      | \[?\w+(?:Error|Exception)\W+
    ){0,2}
"""
_EXPLAINS = r"(?!\W*(?:errors?\s+)?(?:means|is|are|indicates|occurs|happens|usually|typically)\b)"
_OPENING = re.compile(rf"\W{{0,4}}?{_LEAD_IN}{_SIGNATURE}{_EXPLAINS}", _FLAGS)
_BARE_STATUS = re.compile(
    r"""\W{0,4}(?:\w+\s+)?error\W+(?:http\W+)?
        (?:401\W+unauthori[sz]ed|403\W+forbidden|500\W+internal\s+server\s+error)\W*$""",
    _FLAGS,
)
_ANYWHERE = re.compile(rf"(?<![\w.]){_SIGNATURE}", _FLAGS)


def is_provider_error(text: str) -> bool:
    """For text that is offered as an answer."""
    opening = text[:1_000].strip()
    return bool(_OPENING.match(opening) or _BARE_STATUS.match(opening))


def mentions_provider_error(text: str) -> bool:
    """For text that is already known to report a failure."""
    return _ANYWHERE.search(text[:1_000].strip()) is not None


def names_a_provider(exchange: Exchange) -> bool:
    """For a 429 or a 5xx, which a gateway also gives: the agent passed on its model's error."""
    message = as_text(as_object(object_in(exchange.body).get("error")).get("message"))
    is_bare_status = re.fullmatch(r"\W*(http\W+)?\d{3}[\w\s-]{0,25}\W*", message, re.IGNORECASE)
    return not is_bare_status and mentions_provider_error(message)
