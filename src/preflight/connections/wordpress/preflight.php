<?php
/**
 * Plugin Name: Preflight
 * Description: Lets Preflight replace a document in the media library with its fixed copy, at the same address.
 * Version: 1.1.0
 * Requires at least: 5.6
 * Requires PHP: 7.4
 */

defined( 'ABSPATH' ) || exit;

add_action(
	'rest_api_init',
	function () {
		$digest = array( 'required' => true, 'type' => 'string', 'pattern' => '^[a-f0-9]{64}$' );
		register_rest_route(
			'preflight/v1',
			'/media/(?P<id>\d+)',
			array(
				'methods'             => 'POST',
				'args'                => array( 'expected' => $digest, 'sha256' => $digest ),
				'callback'            => 'preflight_replace_file',
				'permission_callback' => function ( $request ) {
					$id = (int) $request['id'];
					return current_user_can( 'upload_files' ) && ( ! get_post( $id ) || current_user_can( 'edit_post', $id ) );
				},
			)
		);
	}
);

function preflight_error( $code, $status ) {
	return new WP_Error( "preflight_$code", str_replace( '_', ' ', $code ), array( 'status' => $status ) );
}

/** The body takes the file's place, if that still has the digest `expected`. */
function preflight_replace_file( $request ) {
	$id = (int) $request['id'];
	if ( 'attachment' !== get_post_type( $id ) ) {
		return preflight_error( 'changed', 409 );
	}
	$path    = realpath( (string) get_attached_file( $id ) );
	$uploads = realpath( wp_get_upload_dir()['basedir'] );
	if ( ! $path || ! $uploads || 0 !== strpos( $path, $uploads . DIRECTORY_SEPARATOR ) || ! is_file( $path ) ) {
		return preflight_error( 'not_on_disk', 409 );
	}
	// WordPress allows HTML only to those who may post unfiltered HTML.
	$suffix = strtolower( (string) wp_check_filetype( $path )['ext'] );
	if ( ! in_array( $suffix, array( 'pdf', 'docx', 'pptx', 'xlsx', 'html' ), true ) ) {
		return preflight_error( 'not_a_document', 403 );
	}
	$body = (string) $request->get_body();
	if ( hash( 'sha256', $body ) !== $request['sha256'] ) {
		return preflight_error( 'cut_short', 413 );
	}

	$lock = fopen( $path, 'rb' );
	if ( ! $lock ) {
		return preflight_error( 'not_writable', 403 );
	}
	flock( $lock, LOCK_EX );
	$draft = dirname( $path ) . "/.preflight-$id-" . substr( $request['sha256'], 0, 16 );
	$aside = "$draft-old";
	preflight_settle( $aside, $path, $request );
	$error = preflight_write_draft( $draft, $body, fileperms( $path ) & 0777 );
	if ( ! $error && ! in_array( hash_file( 'sha256', $path ), array( $request['expected'], $request['sha256'] ), true ) ) {
		$error = preflight_error( 'changed', 409 );
	}
	if ( ! $error ) {
		// Other programs ignore the lock. A second name keeps what the rename displaces, so that it can be looked at.
		function_exists( 'link' ) && @link( $path, $aside );
		$error = @rename( $draft, $path ) ? null : preflight_error( 'not_writable', 403 );
		$error = preflight_settle( $aside, $path, $request ) ? preflight_error( 'changed', 409 ) : $error;
	}
	if ( $error ) {
		@unlink( $draft );
	}
	fclose( $lock );
	if ( $error ) {
		return $error;
	}

	$metadata = wp_get_attachment_metadata( $id );
	if ( isset( $metadata['filesize'] ) ) {
		wp_update_attachment_metadata( $id, array( 'filesize' => strlen( $body ) ) + $metadata );
	}
	return array( 'sha256' => $request['sha256'] );
}

/** Clears the displaced file away, also after a crash. True if it was somebody's newer file, which is now back. */
function preflight_settle( $aside, $path, $request ) {
	clearstatcache();
	if ( ! is_file( $aside ) ) {
		return false;
	}
	$is_known = in_array( hash_file( 'sha256', $aside ), array( $request['expected'], $request['sha256'] ), true );
	if ( ! $is_known && hash_file( 'sha256', $path ) === $request['sha256'] ) {
		return rename( $aside, $path );
	}
	unlink( $aside );
	return false;
}

/** Gives an error, or null once all of it is on the disk. */
function preflight_write_draft( $draft, $body, $mode ) {
	$file = @fopen( $draft, 'wb' );
	if ( ! $file ) {
		return preflight_error( 'not_writable', 403 );
	}
	$is_whole = strlen( $body ) === @fwrite( $file, $body ) && fflush( $file ) && ( PHP_VERSION_ID < 80100 || fsync( $file ) );
	fclose( $file );
	chmod( $draft, $mode );
	return $is_whole ? null : preflight_error( 'disk_full', 507 );
}
