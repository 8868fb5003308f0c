"""`tarry doctor`. A running server examines itself, since its settings may differ from this shell's."""

from typing import TYPE_CHECKING

import typer

from tarry.cli.options import AsJson, DataDir, load_settings

if TYPE_CHECKING:
    from tarry.config import Settings
    from tarry.domain.operations import Finding


def doctor(as_json: AsJson = False, data_dir: DataDir = None) -> None:
    """Check the database, engine, models and connectors, and say what to fix."""
    import asyncio

    from tarry.cli.runs_screen import columns
    from tarry.domain.base import Page

    findings = asyncio.run(_examine(load_settings(data_dir=data_dir)))
    if as_json:
        print(Page(items=findings).model_dump_json())
    else:
        rows: list[tuple[str, str, str]] = []
        for each in findings:
            rows.append((each.status, each.subject, each.detail))
            rows += [("", "", f"Fix: {each.fix}")] if each.fix else []
        columns(rows)
    raise typer.Exit(any(each.status == "failed" for each in findings))


async def _examine(settings: Settings) -> list[Finding]:
    from tarry.client import Client
    from tarry.domain.errors import TarryError
    from tarry.domain.operations import Finding

    try:
        async with Client.find(settings) as client:
            return [Finding(subject="Server", status="ok", detail=client.url), *await client.checks()]
    except TarryError as error:
        if settings.url:
            fix = "Check TARRY_URL, and that TARRY_TOKEN is an operator's."
            return [Finding(subject="Server", status="failed", detail=error.message, fix=fix)]
        detail = f"{error.message} The checks below use this shell's settings."
    return [Finding(subject="Server", status="warning", detail=detail), *await _examine_here(settings)]


async def _examine_here(settings: Settings) -> list[Finding]:
    import asyncio

    from tarry.activities.services import open_services
    from tarry.domain.errors import TarryError
    from tarry.domain.operations import Finding
    from tarry.operations.checks import examine
    from tarry.operations.engine import PATIENCE
    from tarry.store.accounts import people
    from tarry.store.db.opening import DATABASE_FILE, need_data
    from tarry.store.upkeep import copying
    from tarry.worker import connect

    client, findings = None, []
    if address := settings.temporal_address:
        try:
            client = await asyncio.wait_for(connect(settings, address), PATIENCE.seconds * 2)
        except (RuntimeError, TimeoutError) as error:
            fix = "Start Temporal, or check TARRY_TEMPORAL_ADDRESS and the TLS and API key settings."
            detail = f"Cannot connect to {address}. {error}"
            findings.append(Finding(subject="Engine", status="failed", detail=detail, fix=fix))
    else:
        detail = "The embedded engine runs only with the server."
        findings.append(Finding(subject="Engine", status="warning", detail=detail, fix="Run `tarry serve`."))
    try:
        need_data(settings)
        if not settings.database_url:
            copying.check_file(settings.data_dir / DATABASE_FILE)
        async with open_services(settings) as services:
            first = await services.db.read(people.first_operator)
            if first and (operator := await services.db.read(people.acting, first.id, None)):
                return findings + await examine(services, operator, client)
        problem, fix = "It has no operator yet.", "Run `tarry serve`."
    except TarryError as error:
        problem = error.message
        fix = (
            "Check TARRY_DATABASE_URL." if settings.database_url else "Check --data-dir, or `tarry restore`."
        )
    return [*findings, Finding(subject="Database", status="failed", detail=problem, fix=fix)]
