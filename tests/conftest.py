import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes as a file, and gives its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
