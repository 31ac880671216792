function(add_script_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS slurm TIMEOUT 300 SKIP_RETURN_CODE 77
        ENVIRONMENT PATHMINE=$<TARGET_FILE:pathmine_cli>)
endfunction()

foreach(name IN ITEMS one_node many_nodes studies bad_launches one_node_stops_and_many_resume
        mpirun_passes_the_signal_on lost_rank requeue requeue_ends)
    add_script_test(Slurm.${name} ${PROJECT_SOURCE_DIR}/scripts/private-slurm ${CMAKE_CURRENT_SOURCE_DIR}/jobs_test.sh ${name})
endforeach()
add_script_test(Hosts.two_over_tcp ${CMAKE_CURRENT_SOURCE_DIR}/hosts_test.sh)
add_script_test(Soak.a_few_kills ${PROJECT_SOURCE_DIR}/scripts/soak 4)
