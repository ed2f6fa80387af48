foreach name : ['answers', 'coverage', 'cpp', 'go']
  test('bindings_' + name, python, args: [run_unittest, files('test_' + name + '.py')],
       kwargs: installed_test)
endforeach
