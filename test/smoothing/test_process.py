"""The banded process, against the same Gaussian process written out in full."""

import numpy as np
import pytest

from steam_cleaner.smoothing.process import Process, blocks, differences, factorise, whiten


@pytest.fixture(params=range(3))
def case(request):
    rng = np.random.default_rng(request.param)
    time, levels = np.cumsum(rng.uniform(0.1, 1.5, 14)), rng.uniform(0.1, 3, (4, 1))
    early, late = np.minimum.outer(time, time), np.maximum.outer(time, time)
    kernels = [
        np.eye(len(time)),
        early,
        early**2 * (late / 2 - early / 6),
        early**3 * (10 * late**2 - 5 * early * late + early**2) / 120,
    ]
    bend = differences(time, np.eye(len(time))).T
    covariance = bend @ np.tensordot(levels[:, 0], kernels, 1) @ bend.T
    precision = bend.T @ np.linalg.solve(covariance, bend)
    track = rng.normal(size=len(time)) + 1j * rng.normal(size=len(time))
    return Process(time), levels * np.ones(len(time)), track, covariance, precision


def test_the_bands_are_the_whole_covariance(case):
    process, levels, _, covariance, _ = case
    for band, values in enumerate(process.covariance(levels)):
        assert values[: len(values) - band] == pytest.approx(np.diag(covariance, band), abs=1e-6)
    assert np.abs(np.triu(covariance, 4)).max() < 1e-6


def test_each_fix_and_each_step_is_tested_against_all_the_others(case):
    process, levels, track, _, precision = case
    solution, steps = process.solve(levels, track), np.tri(len(track))[:, 1:]
    miss, variance = solution.of_fixes()
    assert variance == pytest.approx(1 / np.diag(precision), rel=1e-5)
    assert miss == pytest.approx(precision @ track * variance, rel=1e-5)
    miss, variance = (column[1:] for column in solution.of_steps())
    assert variance == pytest.approx(1 / np.diag(steps.T @ precision @ steps), rel=1e-5)
    assert miss == pytest.approx(steps.T @ precision @ track * variance, rel=1e-5)


def test_whitening_gives_the_same_misfit(case):
    process, levels, track, _, precision = case
    white = whiten(factorise(process.covariance(levels)), process.time_s, track.real[None])
    assert (white**2).sum() == pytest.approx(track.real @ precision @ track.real, rel=1e-5)


@pytest.mark.parametrize("count", [1, 4096, 4097, 20_000])
def test_blocks_cover_each_fix_once(count):
    rows = np.arange(count)
    parts = [(rows[block], rows[padded][within]) for block, padded, within in blocks(count)]
    for side in zip(*parts, strict=True):
        assert np.array_equal(np.concatenate(side), rows)
