from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from wordkin.compute.blas import limit_blas_threads


def get_blas_thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_thread_count_is_restored_when_the_last_context_exits():
    with threadpool_limits(2, "blas"):
        original_counts = get_blas_thread_counts()
        first_context = limit_blas_threads()
        second_context = limit_blas_threads()
        first_context.__enter__()
        second_context.__enter__()

        first_context.__exit__(None, None, None)  # out of order, as can happen with two threads
        assert get_blas_thread_counts() <= {1}
        second_context.__exit__(None, None, None)
        assert get_blas_thread_counts() == original_counts


def test_limit_is_set_and_removed_by_different_threads():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as executor:
        original_counts = get_blas_thread_counts()
        context = limit_blas_threads()
        executor.submit(context.__enter__).result()
        assert get_blas_thread_counts() <= {1}
        context.__exit__(None, None, None)
        assert get_blas_thread_counts() == original_counts
