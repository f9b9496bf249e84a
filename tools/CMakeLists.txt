add_subdirectory(driver)
add_subdirectory(cli)
add_subdirectory(source-analyzer)
add_subdirectory(package)
