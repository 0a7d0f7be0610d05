"""Secrets, containers and orders."""

from tests.resources.lifecycle.case import Case, Change

SECRETS = Case(
    "secrets",
    minimal="""
        text: {type: OS::Barbican::Secret}
        binary: {type: OS::Barbican::Secret}
        generic: {type: OS::Barbican::GenericContainer}
        certificate: {type: OS::Barbican::CertificateContainer}
        pair: {type: OS::Barbican::RSAContainer}
    """,
    full="""
        text:
          {name: UNIQUE, payload: "pässword\\n", secret_type: passphrase, expiration: "2099-01-01"}
        binary:
          payload: /wAB
          payload_content_type: application/octet-stream
          payload_content_encoding: base64
          algorithm: aes
          bit_length: 24
          mode: cbc
        generic: {name: UNIQUE, secrets: [{name: login, ref: {get_resource: text}}]}
        certificate:
          {certificate_ref: {get_resource: text}, private_key_ref: {get_resource: binary}}
        pair: {public_key_ref: {get_resource: text}, private_key_ref: {get_resource: binary}}
    """,
    expect={
        "text.decrypted_payload": "pässword",
        "text.status": "ACTIVE",
        "binary.decrypted_payload": "/wAB",
        "generic.secret_refs.login": lambda url: "/v1/secrets/" in url,
        "certificate.secret_refs": lambda held: held.keys() == {"certificate", "private_key"},
        "pair.container_ref": lambda url: "/v1/containers/" in url,
    },
    changes=[
        Change(
            "a new payload under the same name",
            "text: {payload: other}",
            replaces="text generic certificate pair",
            expect={"text.decrypted_payload": "other"},
        )
    ],
)

ORDERS = Case(
    "orders",
    minimal="""
        key: {type: OS::Barbican::Order, properties: {type: key, algorithm: aes, bit_length: 256}}
        pair:
          type: OS::Barbican::Order
          properties: {type: asymmetric, algorithm: rsa, bit_length: 2048}
    """,
    full="""
        key: {name: UNIQUE, mode: cbc, payload_content_type: application/octet-stream}
        pair: {name: UNIQUE, pass_phrase: open sesame, expiration: "2099-01-01T00:00:00"}
    """,
    expect={
        "key.secret_ref": lambda url: "/v1/secrets/" in url,
        "pair.public_key": lambda text: text.startswith("-----BEGIN PUBLIC KEY"),
        "pair.private_key": lambda text: "PRIVATE KEY" in text,
        "pair.show": lambda order: "sesame" not in str(order),
    },
    changes=[Change("a shorter key", "key: {bit_length: 128}", replaces="key")],
)

CASES = [SECRETS, ORDERS]
