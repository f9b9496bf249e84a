add_subdirectory(driver)
add_subdirectory(cli)
add_subdirectory(source)
add_subdirectory(package)
