"""A way in from outside that one resource's properties state. Routes are not considered."""

from dataclasses import dataclass, field

from stoker.model.values import Value

ALL_PORTS = (0, 65535)


@dataclass(frozen=True, slots=True)
class Opening:
    description: str = field(compare=False)
    """Such as "opens tcp/22 to 0.0.0.0/0". It may contain secrets."""
    subject: tuple[Value, ...]
    """Two openings can be compared only if their subjects are equal."""
    protocol: Value = None
    """None for every protocol."""
    ports: tuple[int, int] = ALL_PORTS

    def covers(self, other: "Opening") -> bool:
        return (
            self.subject == other.subject
            and self.protocol in (None, other.protocol)
            and self.ports[0] <= other.ports[0]
            and other.ports[1] <= self.ports[1]
        )
