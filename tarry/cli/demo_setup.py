"""Gives the operator's first tenant the demo's connector and agent, unless it has them."""

from typing import TYPE_CHECKING, Any

import httpx2

from tarry.cli.demo_connector import Example
from tarry.domain.agents import AgentSettings, SuggestionGroup
from tarry.domain.errors import Conflict
from tarry.domain.people import Caller
from tarry.store.accounts import people
from tarry.store.db.transaction import Tx
from tarry.store.setup import agents, connectors

if TYPE_CHECKING:
    from tarry.activities.services import Services

_NAME = "change-plans"
_LABEL = "demo"
_AGENT = AgentSettings(
    name="Change planner",
    description="Changes the sample fleet's configuration through plans that you confirm step by step.",
    instructions="""\
You manage the configuration of a fleet of hosts. Files change only through plans.

To change something:
1. Look first. get_fleet lists the hosts, groups and files; read_file shows the present values. Never \
guess a host, app, file, stanza or key.
2. Call draft_plan with only the edits that were asked for. If the request could mean several things, ask.
3. Take the plan as far as the person asked: submit_plan, approve_plan, execute_plan, one call at a time. \
compile_plan is an optional dry run before approval.
4. After executing, read one changed file to check it, then report the plan's status and link to its page.

Each step shows the person a card to confirm, so call the tool instead of asking for permission in text.
When a card is denied or expires, stop and say where the plan stands. When a plan has failed, say why and \
offer retry_plan. You cannot enroll hosts or create credentials; the card tells the person how.
Keep answers short, and never say that a file changed unless a tool reported it.""",
    labels=[_LABEL],
    visibility="read_only",
    permissions={f"{_NAME}.draft_plan": "allow", f"{_NAME}.revise_draft": "allow", "web": "deny"},
    suggestions=[
        SuggestionGroup(
            title="Look around",
            prompts=["What is in the fleet?", "Where do the web hosts' storefront settings differ?"],
        ),
        SuggestionGroup(
            title="Make a change",
            prompts=[
                "Set the storefront's HTTP timeout to 60 seconds on the web group, and roll it out",
                "Dry run: require TLS 1.3 and drop legacy ciphers on the web group",
                "Raise max_connections to 300 on the databases group, and roll it out",
            ],
        ),
        SuggestionGroup(
            title="Manage the fleet",
            prompts=["Create a canary group with web-01 in it", "Revoke the contractor enrollment token"],
        ),
    ],
)


async def set_up(services: Services, token: str, example: Example) -> None:
    connector_id = await _connect(services, token, example)
    await services.db.write(_add_agent, connector_id, example.rights)
    print(f'The agent "{_AGENT.name}" manages the files in {example.fleet / "hosts"}.')
    print(f"Choose it at the top of the chat. Its plans are at {example.url}/\n", flush=True)


async def _connect(services: Services, token: str, example: Example) -> str:
    """Through the API, which lists and pins the tools as it does for any connector."""
    known = await services.db.read(
        lambda tx: connectors.connectors.by(tx, tenant_id=_operator(tx).tenant_id, name=_NAME)
    )
    url = f"{example.url}/mcp"
    address = {"url": url, "headers": {"Authorization": f"Bearer {example.token}"}}
    body: dict[str, Any] | None
    if not known:
        method, path = "POST", "/connectors"
        body = {
            "name": _NAME,
            "description": "Change plans for the sample fleet.",
            "labels": [_LABEL],
            **address,
        }
    elif _LABEL not in known[0].labels:
        raise Conflict(
            f"A connector named '{_NAME}' is not the demo's. Run the demo with another --data-dir."
        )
    elif getattr(known[0].transport, "url", None) != url:
        method, path, body = "PATCH", f"/connectors/{known[0].id}", address
    else:
        # Saving it again would make a new version, and every waiting card would have to be asked anew.
        method, path, body = "POST", f"/connectors/{known[0].id}/refresh", None

    base_url = services.settings.model_copy(update={"public_url": None}).base_url
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
    ) as http:
        saved = (await http.request(method, f"{base_url}/api/v1{path}", json=body)).json()
    if problem := saved.get("detail") or saved.get("problem"):
        raise Conflict(f"The demo's connector could not be set up. {problem}")
    return str(saved["id"])


def _operator(tx: Tx) -> Caller:
    user = people.first_operator(tx)
    if caller := user and people.acting(tx, user.id, None):
        return caller
    raise Conflict("The first operator belongs to no tenant. Run the demo with another --data-dir.")


def _add_agent(tx: Tx, connector_id: str, rights: tuple[str, ...]) -> None:
    """Only once, so that whatever the person has changed since then stays."""
    caller = _operator(tx)
    if any(connector_id in agent.connector_ids for agent in agents.agents.by(tx, tenant_id=caller.tenant_id)):
        return
    agent = agents.create(tx, caller, "agent", _AGENT.model_copy(update={"connector_ids": [connector_id]}))
    [membership] = people.memberships.by(tx, user_id=caller.user_id, tenant_id=caller.tenant_id)
    people.memberships.update(tx, membership, rights=sorted({*membership.rights, *rights}))
    if people.users.need(tx, caller.user_id).signed_in_at is None:
        people.tenants.update(tx, people.tenants.need(tx, caller.tenant_id), default_agent_id=agent.id)
