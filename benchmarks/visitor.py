"""A visitor without a browser. It speaks Streamlit's protocol, so that twenty fit on a small machine."""

import json
import time
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Visitor:
    def __init__(self, address: str, page: str = "") -> None:
        self._host, self._page, self._query = urlsplit(address).netloc, page, ""
        self._socket = connect(f"ws://{self._host}/_stcore/stream", max_size=None, compression=None, proxy=None)
        self._session, self._script, self._hashes = "", "", set[str]()
        self._elements: dict[str, tuple[Any, str]] = {}

    def close(self) -> None:
        self._socket.close()

    def rerun(self, query: str | None = None, widget: Any = None, fragment: str = "") -> float:
        """The seconds until the page is whole."""
        message, self._query = BackMsg(), self._query if query is None else query
        state = message.rerun_script
        state.query_string, state.fragment_id = self._query, fragment
        state.page_name, state.page_script_hash = self._page, self._script
        state.cached_message_hashes.extend(self._hashes)
        if widget:
            widget(state.widget_states.widgets.add())
        start = time.perf_counter()
        self._socket.send(message.SerializeToString())
        self._read_until("script_finished")
        return time.perf_counter() - start

    def move(self, value: float) -> float:
        dial, fragment = self._elements["bidi_component"]

        def trigger(widget: Any) -> None:
            widget.id = f"$$STREAMLIT_INTERNAL_KEY_{dial.id}__events"
            widget.json_trigger_value = json.dumps([{"event": "moved", "value": value}])

        seconds = self.rerun(None, trigger, fragment)
        assert f"threshold={value}" in self._query, "The move was not heard."
        return seconds

    def upload(self, name: str, content: bytes) -> None:
        """In place of the files that are open."""
        self.rerun("predictions=sample:digits.csv")
        request = BackMsg()
        request.file_urls_request.session_id = self._session
        request.file_urls_request.file_names.append(name)
        self._socket.send(request.SerializeToString())
        urls = self._read_until("file_urls_response").file_urls_response.file_urls[0]
        cookie = self._request("GET", "/_stcore/health").getheader("set-cookie").partition(";")[0]
        body = (
            f'--edge\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'.encode()
            + content
            + b"\r\n--edge--"
        )
        headers = {
            "Cookie": cookie,
            "X-Xsrftoken": cookie.partition("=")[2],
            "Content-Type": "multipart/form-data; boundary=edge",
        }
        assert self._request("PUT", urls.upload_url, body, headers).status == 204

        def announce(widget: Any) -> None:
            widget.id = self._elements["file_uploader"][0].id
            widget.file_uploader_state_value.uploaded_file_info.add(name=name, file_id=urls.file_id, file_urls=urls)

        self.rerun(None, announce)
        assert name in self._query, "The upload was not opened."

    def _request(self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> Any:
        connection = HTTPConnection(self._host)
        connection.request(method, path, body, headers or {})
        (response := connection.getresponse()).read()
        connection.close()
        return response

    def _read_until(self, last: str) -> Any:
        while True:
            message = ForwardMsg.FromString(self._socket.recv(timeout=300, decode=False))
            if message.metadata.cacheable:
                self._hashes.add(message.hash)
            if (kind := message.WhichOneof("type")) == last:
                return message
            if kind == "new_session":
                self._session = message.new_session.initialize.session_id
            elif kind == "navigation":
                self._script = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self._query = message.page_info_changed.query_string
            elif element := message.delta.new_element.WhichOneof("type"):
                self._elements[element] = getattr(message.delta.new_element, element), message.delta.fragment_id
