"""The agents that a person can chat with: their own, and those that staff share."""

from django.db.models import Q, QuerySet

from accounts_app.scope import current_user
from agents_app.models import Agent
from agents_app.services.interface import flags_of
from agents_app.services.names import is_name
from core.errors import NotFound


def usable_agents() -> list[Agent]:
    """One agent for each name: the caller's own, or else the first that was made among the shared."""
    return _one_per_name(_own_and_shared())


def chat_agents() -> list[Agent]:
    """Those of them that chat. Code that names no flag cannot, and is left unread: there may be a lot."""
    may_chat = ~Q(kind="code") | Q(flags__icontains="is_chat") | Q(agent_config__icontains="flags")
    names = _own_and_shared().filter(may_chat).values("agent_name")
    return list(filter(can_chat, _one_per_name(_own_and_shared().filter(agent_name__in=names))))


def get_usable_agent(name: str) -> Agent:
    if is_name(name):
        if own := Agent.mine.find("agent_name", name):
            own.user = current_user()
            return own
        for shared in _one_per_name(_own_and_shared().filter(agent_name=name)):
            return shared
    raise NotFound(f"You have no agent named {name[:80]!r}, and none is shared under that name.")


def is_usable(agent: Agent) -> bool:
    return agent.user_id == current_user().pk or any(map(_is_offered, _own_and_shared().filter(pk=agent.pk)))


def can_chat(agent: Agent) -> bool:
    return agent.kind != "code" or flags_of(agent).get("is_chat") is True


def _one_per_name(agents: QuerySet[Agent]) -> list[Agent]:
    by_name: dict[str, Agent] = {}
    for agent in filter(_is_offered, agents.order_by("agent_name", "created_at")):
        if agent.agent_name not in by_name or agent.user_id == current_user().pk:
            by_name[agent.agent_name] = agent
    return list(by_name.values())


def _is_offered(agent: Agent) -> bool:
    """What is shared is the chat, so code that does not chat stays its owner's."""
    return agent.user_id == current_user().pk or can_chat(agent)


def _own_and_shared() -> QuerySet[Agent]:
    shared = Q(shared=True, user__is_staff=True, user__is_active=True)
    return Agent.everyones.filter(Q(user=current_user()) | shared).select_related("user")
