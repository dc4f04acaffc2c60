"""A context's credentials: sent as `kubectl` sends them, and never shown."""

import json
import os
import re
import subprocess
from typing import Any

from kubernetes import client
from kubernetes.config import incluster_config, kube_config
from kubernetes.config.dateutil import parse_rfc3339
from kubernetes.config.exec_provider import ExecProvider

from tpuplan.integrations.driver import CallFailed
from tpuplan.text.words import quoted

IN_CLUSTER = "in-cluster"  # the context that stands for the Pod's own service account
PLUGIN_SECONDS = 30.0
_library: Any = kube_config  # it has no annotations


class Settings(client.Configuration):
    def headers(self) -> dict[str, str]:
        """They are asked for before each call, as a plugin may then give a new token."""
        headers = (str(entry["value"]) for entry in self.auth_settings().values())  # type: ignore[index]
        if not (header := next(headers, None)):
            return {}
        scheme, _, token = header.partition(" ")
        if not re.fullmatch("[ -~]+", token := token.strip(" \t\r\n\ufeff")):
            raise _final(
                "its token is not one line of ASCII; mend the kubeconfig's user or token file"
            )
        return {"Authorization": f"{scheme} {token}"}

    def without_secrets(self, text: str) -> str:
        """A server, or a proxy before it, may echo what it was sent."""
        for header in self.api_key.values():
            for secret in header.split()[1:]:
                text = text.replace(secret, "(hidden)")
        return text


def settings_of(context: str) -> Settings:
    assert context  # with none, the client would take the current one
    settings, mend = Settings(), "check KUBECONFIG"
    try:
        if context == IN_CLUSTER:
            mend = "that name is for a Pod's own service account, so is its token mounted?"
            incluster_config.load_incluster_config(settings)  # type: ignore[no-untyped-call]
        else:
            if incluster_config.SERVICE_HOST_ENV_NAME in os.environ:
                mend += f", or name the context `{IN_CLUSTER}` to use this Pod's service account"
            path = os.environ.get("KUBECONFIG") or _library.KUBE_CONFIG_DEFAULT_LOCATION
            merged = _library.KubeConfigMerger(path).config
            _Loader(merged, context, config_base_path=None).load_and_set(settings)
    except CallFailed:
        raise
    except Exception as error:  # of many kinds, and its text may quote a credential
        cause = f"the kubeconfig has no usable context {quoted(context)} ({type(error).__name__})"
        raise _final(f"{cause}; {mend}") from None
    return settings


class _Loader(_library.KubeConfigLoader):  # type: ignore[misc]
    """The library gives a plugin no time limit, logs all that a failed one printed, and then goes
    on with no credentials."""

    def _load_from_exec_plugin(self) -> bool:
        if "exec" not in self._user:
            return False
        folder = self._get_base_path(self._cluster.path)
        status = _plugin_status(ExecProvider(self._user["exec"], folder, self._cluster))  # type: ignore[no-untyped-call]
        if "token" in status:
            self.token = f"Bearer {status['token']}"
        else:
            self.cert_file, self.key_file = (
                _library.FileOrData(status, None, key, base64_file_content=False).as_file()
                for key in ("clientCertificateData", "clientKeyData")
            )
        if expiry := status.get("expirationTimestamp"):
            self.expiry = parse_rfc3339(expiry)  # type: ignore[no-untyped-call]
        return True


def _plugin_status(plugin: Any) -> dict[str, Any]:
    spec = {"interactive": False} | ({"cluster": plugin.cluster.value} if plugin.cluster else {})
    question = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    name = f"its credential plugin {quoted(plugin.args[0])}"
    try:
        printed = subprocess.run(
            plugin.args,
            cwd=plugin.cwd,
            env=plugin.env | {"KUBERNETES_EXEC_INFO": json.dumps(question)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PLUGIN_SECONDS,
            check=True,
        )
        status: dict[str, Any] = json.loads(printed.stdout)["status"]
        if "token" in status or status.keys() >= {"clientCertificateData", "clientKeyData"}:
            return status
    except FileNotFoundError:
        raise _final(f"{name} is not installed, or not on the PATH") from None
    except subprocess.TimeoutExpired:
        raise _final(
            f"{name} gave no answer in {PLUGIN_SECONDS:g}s; does it want a login?"
        ) from None
    except (
        OSError,
        subprocess.CalledProcessError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ):
        pass
    raise _final(f"{name} failed; `kubectl get nodes` in that context says why")


def _final(message: str) -> CallFailed:
    return CallFailed(message, is_final=True, is_harmless=True)
