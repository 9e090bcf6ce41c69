"""A client's three TLS files, checked and in gRPC's terms."""

import contextlib
import os
import re
import ssl
from pathlib import Path

import grpc

from mortise.errors import InvalidArgument
from mortise.options import Options

_BLOCK = re.compile(
    rb"^-----BEGIN ([ -~]{1,64}?)-----((?:(?!-----).)*)-----END \1-----", re.M | re.S
)
_CERTIFICATES = (b"CERTIFICATE", b"X509 CERTIFICATE", b"TRUSTED CERTIFICATE")


class TlsFiles:
    """Not thread-safe."""

    def __init__(self, options: Options) -> None:
        paths = options.server_ca_file, options.client_cert_file, options.client_key_file
        if not all(paths):
            raise InvalidArgument(
                f"{options.address} needs mutual TLS: name the daemon's CA, a client certificate"
                " and its key (MORTISE_SERVER_CA, MORTISE_CLIENT_CERT, MORTISE_CLIENT_KEY)"
            )
        # Absolute, to outlast a change of folder.
        self._ca, self._certificate, self._key = (Path(path).absolute() for path in paths)
        self._stamps: list[object] = []
        self.roots = b""
        self._pair = b"", b""
        # Why the CAs or the pair in use are older than their files.
        self.fault: InvalidArgument | None = None
        self.refresh()
        if self.fault:
            raise self.fault

    def credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(self.roots, *self._pair)

    def refresh(self, even_if_untouched: bool = False) -> bool:
        """Reads the files again if they were touched, and tells whether the credentials changed.

        Where a renewal is half written, or a file cannot be read, the last good CAs or the last
        good certificate and key stay. It raises only if the CA file holds something that a client
        would ignore, since that may be a restriction."""
        stamps = [_stamp(path) for path in (self._ca, self._certificate, self._key)]
        if stamps == self._stamps and not even_if_untouched:
            return False
        before, self.fault = (self.roots, self._pair), None
        text = None
        try:
            text = _read(self._ca)
        except InvalidArgument as fault:
            self.fault = fault
        if text is not None:
            _require_only_certificates(self._ca, text)
            try:
                self.roots = _roots_of(self._ca, text)
            except InvalidArgument as fault:
                self.fault = fault
        try:
            self._pair = self._read_pair()
        except InvalidArgument as fault:
            self.fault = self.fault or fault
        self._stamps = stamps
        return before != (self.roots, self._pair)

    def _read_pair(self) -> tuple[bytes, bytes]:
        pair = _read(self._key), _read(self._certificate)
        # gRPC reports every fault in these files as a failure to connect, so OpenSSL is asked
        # first. It takes only paths, so the files must be the same afterwards.
        with contextlib.suppress(OSError):
            trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            trial.load_cert_chain(self._certificate, self._key, password="")
            if pair == (_read(self._key), _read(self._certificate)):
                return pair
        raise InvalidArgument(
            f"{self._certificate} and {self._key} are not a certificate and its unencrypted key"
            " in PEM"
        )


def _stamp(path: Path) -> object:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_ctime_ns


def _read(path: Path) -> bytes:
    """Drops byte order marks, and the terminator of a C string, which some tools write."""
    try:
        return path.read_bytes().replace(b"\xef\xbb\xbf", b"").removesuffix(b"\0")
    except OSError as error:
        raise InvalidArgument(f"cannot read {error.filename}: {error.strerror}") from None


def _require_only_certificates(path: Path, text: bytes) -> None:
    labels = [label for label, _ in _BLOCK.findall(text)]
    others = [label for label in labels if label not in _CERTIFICATES]
    binary = re.search(rb"[\x00-\x08\x0e-\x1f]", text)
    # Without a certificate, it is the wrong file or an unfinished one.
    if len(others) < len(labels) and (others or binary):
        unwanted = f'a block "{others[0].decode()}"' if others else "binary data"
        raise InvalidArgument(
            f"{path} has {unwanted}, which a client cannot honour: give it a file with only CA"
            " certificates"
        )


def _roots_of(path: Path, text: bytes) -> bytes:
    roots = b"".join(block[0] + b"\n" for block in _BLOCK.finditer(text))
    has_cut_block = re.search(rb"-(BEGIN|END) ", _BLOCK.sub(b"", text))
    # The file must be the same afterwards, as for the pair.
    with contextlib.suppress(OSError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        if b"CERTIFICATE-----" in roots and not has_cut_block and text == _read(path):
            return roots
    raise InvalidArgument(f"{path} holds no CA certificate in PEM, or one that is cut or damaged")
