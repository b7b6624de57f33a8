pytest_plugins = ["device.rig"]
