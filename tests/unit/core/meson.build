foreach name : ['context', 'errors', 'geometry', 'maths', 'options', 'prints', 'workers']
  unit_tests += {name: files('test_' + name + '.c')}
endforeach
