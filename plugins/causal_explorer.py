"""The explorer at /causal/ in Airflow's UI, for those who have logged in and may read the daily DAG."""

from functools import cache
from typing import Annotated, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

_PREFIX = "/causal"
_DAG = "causal_daily"


@cache
def _explorer() -> Any:
    from causal_tasks import database_url

    from causal_etl.report.explorer import Explorer
    from causal_etl.settings import load_settings

    return Explorer(lambda: load_settings(database_url=database_url()))


@cache
def _app() -> Any:
    from airflow.api_fastapi.app import get_auth_manager
    from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
    from airflow.api_fastapi.core_api.security import get_user
    from fastapi import Depends, FastAPI, HTTPException, Request, Response

    app = FastAPI(openapi_url=None)

    # Airflow leaves a plugin's routes open to anyone, unless they ask for the user.
    @app.get("/{path:path}")
    def respond(path: str, request: Request, user: Annotated[Any, Depends(get_user)]) -> Response:
        if not get_auth_manager().is_authorized_dag(method="GET", details=DagDetails(id=_DAG), user=user):
            raise HTTPException(403, f"The explorer is for those who may read the DAG {_DAG}.")
        try:
            explorer = _explorer()
        except ImportError as error:
            raise HTTPException(503, f"Install causal-etl beside Airflow's API server ({error}).") from error
        response = explorer.respond(path, request.url.query)
        return Response(response.body, response.status, response.headers)

    return app


async def explorer_app(scope: Any, receive: Any, send: Any) -> None:
    """Every task and every parse of a DAG loads this file, so the app is built only when it is first asked."""
    await _app()(scope, receive, send)


class CausalExplorerPlugin(AirflowPlugin):
    name = "causal_explorer"
    fastapi_apps = [{"name": "Causal explorer", "app": explorer_app, "url_prefix": _PREFIX}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Causes",
            "href": urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/") + f"{_PREFIX}/",
            "destination": "nav",
            "url_route": "causal",
        }
    ]
