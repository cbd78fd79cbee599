"""The options that say what to do with a deployed agent. `_targets` applies them."""

import click

from a2a_interop._cli._options import FILE, SECONDS, together

credential = together(
    click.option("--bearer-env", metavar="VAR", help="Send the bearer token held in VAR."),
    click.option(
        "--header-env",
        metavar="NAME=VAR",
        multiple=True,
        help="Send the secret held in VAR, such as an API key, as the header NAME.",
    ),
    click.option(
        "--token-command", metavar="COMMAND", help="Send the bearer token that COMMAND prints."
    ),
    click.option(
        "--ca-file",
        type=FILE,
        metavar="FILE",
        help="Trust this private certificate authority (PEM).",
    ),
    click.option(
        "--allow-origin",
        "allow_origins",
        metavar="ORIGIN",
        multiple=True,
        help="Let requests and the credential go to this origin too.",
    ),
)
everything = together(
    click.option(
        "--prompt",
        "prompts",
        metavar="TEXT",
        multiple=True,
        help="Send TEXT, not the default prompt.",
    ),
    click.option(
        "--thorough",
        is_flag=True,
        help="Also test memory, dropped streams, webhooks, files and more. It takes more messages.",
    ),
    click.option(
        "--examples",
        is_flag=True,
        help="Also send the examples of the card's skills. They may have side effects.",
    ),
    click.option(
        "--direct",
        metavar="URL",
        help="The agent's own address, past a gateway. Check both, to tell whose fault a failure "
        "is. It doubles the messages.",
    ),
    click.option(
        "--direct-bearer-env",
        metavar="VAR",
        help="Send the bearer token held in VAR to the direct address, and only there.",
    ),
    click.option(
        "--webhook-url",
        metavar="URL",
        help="With --thorough, the address at which a remote agent reaches our webhook.",
    ),
    click.option(
        "--webhook-listen",
        metavar="[HOST:]PORT",
        help="Where our webhook listens.  [default: the port of --webhook-url, on 127.0.0.1]",
    ),
    click.option("--expect-name", metavar="NAME", help="Fail unless the card has this name."),
    click.option(
        "--expect-version", metavar="VERSION", help="Fail unless the card has this version."
    ),
    click.option(
        "--repeat",
        type=click.IntRange(min=1),
        metavar="N",
        help="Measure availability and latency over N calls.",
    ),
    click.option(
        "--min-availability",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Fail if a smaller share of requests, such as 0.99, gets through.",
    ),
    click.option(
        "--max-messages",
        type=click.IntRange(min=0),
        metavar="N",
        help="Send each target at most N messages.",
    ),
    click.option(
        "--timeout", type=SECONDS, metavar="SECONDS", help="For one exchange.  [default: 60]"
    ),
    click.option(
        "--deadline",
        type=SECONDS,
        metavar="SECONDS",
        help="For one target.  [default: 300, or 900 with --thorough]",
    ),
    credential,
    click.option(
        "--second-bearer-env",
        metavar="VAR",
        help="The token of another caller, who must not see the first one's tasks.",
    ),
    click.option("--expect-secured", is_flag=True, help="Fail if strangers can call the agent."),
    click.option(
        "--expect-private-card", is_flag=True, help="Fail if strangers can read the card."
    ),
)
