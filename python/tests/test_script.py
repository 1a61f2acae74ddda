from topsel._script import Script


def test_scripts_of_one_source_keep_their_own_constants():
    def joining(suffix):
        script = Script(1)
        second = script.item(script.parameters[0], 1)
        return script.returning([script.call(str.__add__, second, suffix)])

    quoted, named = joining("')"), joining("parameter0")
    assert (quoted("ab"), named("cd")) == (["b')"], ["dparameter0"])
