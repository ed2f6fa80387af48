test('manual', python, args: [run_unittest, files('test_manual.py')], kwargs: installed_test)
