function(add_script_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS slurm TIMEOUT 300 SKIP_RETURN_CODE 77
        ENVIRONMENT PATHMINE=$<TARGET_FILE:pathmine_cli>)
endfunction()

foreach(name IN ITEMS one_node many_nodes bad_launches)
    add_script_test(Slurm.${name} ${PROJECT_SOURCE_DIR}/scripts/private-slurm ${CMAKE_CURRENT_SOURCE_DIR}/jobs_test.sh ${name})
endforeach()
add_script_test(Hosts.two_over_tcp ${CMAKE_CURRENT_SOURCE_DIR}/hosts_test.sh)
