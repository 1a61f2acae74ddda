lidar_demo = executable('lidar', 'lidar.c', dependencies: [topsel_dep, libm])
test('lidar example', lidar_demo, suite: 'device', timeout: 300)
