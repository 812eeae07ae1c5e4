from steam_cleaner.core.verdict import Finding, Verdict


def test_every_verdict_survives_its_byte():
    verdicts = [
        Verdict(horizontal, vertical, monitor_only)
        for horizontal in Finding
        for vertical in list(Finding)[:8]
        for monitor_only in (False, True)
    ]
    assert [Verdict.from_byte(verdict.to_byte()) for verdict in verdicts] == verdicts


def test_an_ordinary_good_fix_is_byte_zero_and_has_no_reason():
    assert (Verdict().to_byte(), Verdict().reason, Verdict().flagged) == (0, "", False)


def test_an_unassigned_code_is_not_believed():
    assert Verdict.from_byte(0x0F).flagged
