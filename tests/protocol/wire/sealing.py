"""The handshake and the seals."""

import hashlib
import hmac
import os
import struct

from nacl import bindings

VERSION = struct.pack("<I", 2)


def derive(chain, material):
    key = hmac.digest(chain, material, "sha256")
    first = hmac.digest(key, b"\1", "sha256")
    return first, hmac.digest(key, first + b"\2", "sha256")


def nonce(number):
    return struct.pack("<IQ", 0, number)


class Handshake:
    def __init__(self):
        self.secret = os.urandom(32)
        public = bindings.crypto_scalarmult_base(self.secret)
        self.greeting = (VERSION + public).ljust(96, b"\0")
        self.hash = self.chain = b"Noise_NX_25519_ChaChaPoly_SHA256"
        for part in (VERSION, public, b""):
            self.mix(part)

    def mix(self, data):
        self.hash = hashlib.sha256(self.hash + data).digest()

    def agree_and_open(self, public, sealed):
        self.chain, key = derive(self.chain, bindings.crypto_scalarmult(self.secret, public))
        opened = bindings.crypto_aead_chacha20poly1305_ietf_decrypt(sealed, self.hash, nonce(0), key)
        self.mix(sealed)
        return opened

    def finish(self, answer):
        """Returns the server's key and the seals."""
        self.mix(answer[:32])
        server_key = self.agree_and_open(answer[:32], answer[32:80])
        self.agree_and_open(server_key, answer[80:])
        return server_key, Seals(*derive(self.chain, b""))


class Seals:
    def __init__(self, sending_key, receiving_key):
        self.sending_key = sending_key
        self.receiving_key = receiving_key
        self.sent = [0] * 6
        self.expected = [0] * 6

    def seal(self, channel, message):
        counter = self.sent[channel]
        self.sent[channel] += 1
        sealed = bindings.crypto_aead_chacha20poly1305_ietf_encrypt(message, None, nonce(channel << 56 | counter), self.sending_key)
        return sealed + (counter % (1 << 24)).to_bytes(3, "little") if channel else sealed

    def open(self, channel, sealed):
        counter = self.expected[channel]
        if channel:
            counter += (int.from_bytes(sealed[-3:], "little") - counter + (1 << 23)) % (1 << 24) - (1 << 23)
            sealed = sealed[:-3]
        self.expected[channel] = max(self.expected[channel], counter + 1)
        return bindings.crypto_aead_chacha20poly1305_ietf_decrypt(sealed, None, nonce(channel << 56 | counter), self.receiving_key)
