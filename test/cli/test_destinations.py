from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner.cli.destinations import plan

PATHS = st.builds(
    "{}/{}{}".format,
    st.sampled_from(["a", "b", "a/a", "b/a"]),
    st.sampled_from(["x", "X", "x_csv", "a_x", "a_x_csv_1", "x.y"]),
    st.sampled_from([".csv", ".bin"]),
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(PATHS, min_size=1, max_size=12, unique=True), st.sampled_from([None, "out/"]))
def test_no_two_logs_share_an_output(names, output):
    jobs = plan([Path(name) for name in names], output, None)
    assert len({str(job.output).casefold() for job in jobs}) == len(names)
